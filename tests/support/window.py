"""Drives the real window: keys and clicks through xdotool, reading through AT-SPI.

    def test_something(desktop):
        window = desktop.open(path)
        window.wait_for("Rank 2")
        window.key("ctrl+f")
        window.screenshot("/tmp/search.png")

One display and session bus, owned by root, serve all tests of a file. A program that runs as a
test user joins them too.
"""

import functools
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from support.accessible import DESKTOP, Node
from support.programs import APP, as_user, wait_until

APP_ID = "io.github.stakeout.Stakeout"

BUS_CONFIG = """<busconfig>
  <type>session</type>
  <listen>unix:path={socket}</listen>
  <auth>EXTERNAL</auth>
  <limit name="max_replies_per_connection">50000</limit>
  <policy context="default">
    <allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
  </policy>
</busconfig>"""

# These show each view of a result once, from its answer on.
VIEW_KEYS = [f"alt+{tab}" for tab in "222334445"]

# Without a compositor, GTK draws a plain frame around the window.
FRAME = 5

APP_ENV = {
    "GDK_DEBUG": "gl-disable",
    "GIO_USE_VFS": "local",
    "GSETTINGS_BACKEND": "keyfile",
    "GSK_RENDERER": "cairo",
    "GTK_USE_PORTAL": "0",
    "G_DEBUG": "fatal-warnings",
    "G_SLICE": "always-malloc",
}


def _start_service(*argv, **kwargs):
    # The sandbox ends these with the test run.
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(argv, **(quiet | kwargs))


@functools.cache
def start_session():
    """Start the display, a window manager and one bus for the session and for accessibility."""
    # -r: a key would repeat if xdotool were held up while it is down.
    xvfb = _start_service(
        *("Xvfb", "-displayfd", "1", "-r", "-ac", "-noreset", "-nolisten", "tcp"),
        *("-screen", "0", os.environ.get("STAKEOUT_SCREEN", "1600x1000") + "x24"),
        stdout=subprocess.PIPE,
    )
    os.environ["DISPLAY"] = ":" + xvfb.stdout.readline().decode().strip()

    # Drawn without a GPU, a spinner or a fading cursor takes much of a core.
    calm = "gtk-enable-animations=false\ngtk-cursor-blink=false\n"
    # Two clicks are never a double click, however fast they come, unless a test asks for that.
    settings = Path("/etc/gtk-4.0/settings.ini")
    settings.parent.mkdir(exist_ok=True)
    settings.write_text("[Settings]\n" + calm + "gtk-double-click-time=0\n")

    config = Path("/run/session-bus.conf")
    config.write_text(BUS_CONFIG.format(socket="/run/session-bus"))
    bus = _start_service(
        "dbus-daemon", f"--config-file={config}", "--print-address", stdout=subprocess.PIPE
    )
    address = bus.stdout.readline().decode().strip()
    os.environ["DBUS_SESSION_BUS_ADDRESS"] = os.environ["AT_SPI_BUS_ADDRESS"] = address

    _start_service("/usr/libexec/at-spi2-registryd")
    _start_service("openbox", "--startup", "touch /run/openbox-ready")
    subprocess.run(["gdbus", "wait", "-e", "-t", "60", "org.a11y.atspi.Registry"], check=True)
    wait_until(Path("/run/openbox-ready").exists, "the window manager")


def xdotool(*args):
    argv = ["xdotool", *map(str, args)]
    return subprocess.run(argv, capture_output=True, text=True, timeout=60).stdout.strip()


class Window:
    """A running copy of the app."""

    def __init__(self, process, log, timeout):
        self.process, self.log = process, log
        self.id = self._wait(self._surfaces, "the window to open", timeout)[0]
        xdotool("windowactivate", self.id)
        self.wait_for_focus()

    def _surfaces(self):
        # Not by pid: in a Flatpak the window has another one. One copy runs at a time.
        return xdotool("search", "--onlyvisible", "--class", "stakeout").split()

    def _wait(self, condition, what, timeout=60):
        def check():
            assert self.process.poll() is None, f"the app ended:\n{self.log.read_text()}"
            start = time.monotonic()
            result = condition()
            # Reading the window keeps it busy, so it gets as much time for its own work.
            time.sleep(0 if result else min(time.monotonic() - start, 1))
            return result

        return wait_until(check, what, timeout)

    def wait_for_focus(self, title=None):
        """Keys are lost until the dialog with this title, or else the window, has the keyboard."""
        ask = ["getactivewindow", "getwindowname"] if title else ["getactivewindow"]
        self._wait(lambda: xdotool(*ask) == (title or self.id), f"{title or 'it'} to be active")

    def key(self, *keys):
        xdotool("key", "--delay", 60, *keys)

    def type(self, text):
        xdotool("type", "--delay", 30, "--", text)

    def action(self, name, *parameter):
        """Activate an action of the application."""
        subprocess.run(["gapplication", "action", APP_ID, name, *parameter], check=True)

    def resize(self, width, height):
        xdotool("windowmove", self.id, 0, 0, "windowsize", self.id, width, height)

        def is_laid_out():
            sizes = (frame.box()[2:] for frame in Node(DESKTOP).walk(2) if frame.role == "frame")
            return any(max(abs(w - width), abs(h - height)) <= 2 * FRAME for w, h in sizes)

        self._wait(is_laid_out, f"a size of {width}x{height}")

    def point(self, x, y, *then):
        """Move the pointer within the window; `then` is more for xdotool, such as "click", 1."""
        xdotool("mousemove", "--window", self.id, int(x), int(y), "sleep", 0.1, *then)

    def nodes(self, role=None):
        """The accessible objects that are not hidden, in the order of the widget tree."""
        return [node for node in Node(DESKTOP).walk()[1:] if role in (None, node.role)]

    def texts(self, role=None):
        return [node.name for node in self.nodes(role) if node.name]

    def find(self, text, role=None):
        """The object named `text`, else the first whose name holds it, else None."""
        matches = (node for node in self.nodes(role) if text in node.name)
        return min(matches, key=lambda node: node.name != text, default=None)

    def shows(self, text, role=None):
        return self.find(text, role) is not None

    def wait_for(self, text, role=None, timeout=60):
        try:
            return self._wait(lambda: self.find(text, role), repr(text), timeout)
        except AssertionError as error:
            raise AssertionError(f"{error}; the window shows {self.texts()}") from None

    def wait_gone(self, text, role=None, timeout=60):
        self._wait(lambda: not self.shows(text, role), f"{text!r} to go", timeout)

    def press(self, text, role="button"):
        """Activate a button through its accessible action. It acts a moment later."""

        def is_pressed():
            node = self.wait_for(text, role)
            # A menu button leaves that to the toggle button inside it.
            inner = [child for child in node.children[:1] if child and child.role == "button"]
            return (inner or [node])[0].activate()

        self._wait(is_pressed, f"{text!r} to be sensitive")

    def choose(self, menu, *keys):
        """Activate an item of a menu button. Newer GTK gives menu items no name to find them by."""
        self.press(menu)
        self._wait(lambda: self.nodes("menu item") and len(self._surfaces()) > 1, "the menu")
        self.key(*keys)

    def box(self, text, role=None):
        """Where an object is, once it has been laid out."""
        node = self.wait_for(text, role)
        return self._wait(lambda: (box := node.box())[2] > 0 and box, f"the size of {text!r}")

    def click(self, text, role=None):
        """Click the middle of an object with the pointer."""
        x, y, width, height = self.box(text, role)
        self.point(x + width / 2, y + height / 2, "click", 1)

    def screenshot(self, path):
        """Save the window with any dialog or popover that lies over it."""
        time.sleep(0.6)
        size = dict(
            line.split("=") for line in xdotool("getwindowgeometry", "--shell", self.id).split()
        )
        area = "{WIDTH}x{HEIGHT}+{X}+{Y}".format(**size)
        subprocess.run(["import", "-window", "root", "-crop", area, "+repage", path], check=True)
        return Path(path)

    def quit(self):
        """Quit as a user would, and check that no warning or sanitizer ended it."""
        if self.process.poll() is None:
            self.action("quit")
        status = self.process.wait(60)
        assert status == 0, f"exit status {status}:\n{self.log.read_text()}"


class Desktop:
    """Starts copies of the app, with settings that last for one test."""

    def __init__(self):
        start_session()
        self.home = Path(tempfile.mkdtemp())
        self.home.chmod(0o1777)
        self.windows = []

    def open(
        self,
        *args,
        user=None,
        env=None,
        dark=False,
        leaks=False,
        program=(APP,),
        cwd=None,
        timeout=60,
    ):
        """GTK 4.8 leaks when it is read over AT-SPI, so pass leaks=True only if a test does not."""
        own = APP_ENV | {
            "ADW_DEBUG_COLOR_SCHEME": "prefer-dark" if dark else "prefer-light",
            "ASAN_OPTIONS": "detect_leaks=1" if leaks else "detect_leaks=0:malloc_context_size=2",
            "XDG_CONFIG_HOME": str(self.home / f"config-{user}"),
            "XDG_DATA_HOME": str(self.home / f"data-{user}"),
        }
        log = self.home / f"app-{len(self.windows)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*program, *map(str, args)],
                cwd=cwd or self.home,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **as_user(user, own | (env or {})),
            )
        self.windows.append(Window(process, log, timeout))
        return self.windows[-1]

    def close(self):
        """Quit what still runs. A copy that the test itself killed is no failure."""
        try:
            for window in self.windows:
                if window.process.poll() != -signal.SIGKILL:
                    window.quit()
        finally:
            for window in self.windows:
                window.process.kill()
                window.process.wait()
