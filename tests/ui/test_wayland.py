"""The window under headless sway, by keyboard alone, with Orca listening and the real portals."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from support.programs import APP, PYTHON, as_user, wait_until
from support.window import APP_ENV, Window
from support.window_jobs import WORKLOAD, configure, select, start_script

USER = "alice"
RUNTIME = Path(f"/run/user/{USER}")


class WaylandWindow(Window):
    def __init__(self, process, log, env):
        self.process, self.log, self.env = process, log, env

    def key(self, *keys):
        for *modifiers, key in (each.split("+") for each in keys):
            held = [word for name in modifiers for word in ("-M", name)]
            self.wtype(*held, "-k", key)

    def type(self, text):
        self.wtype("-d", "30", "--", text)

    def wtype(self, *args):
        subprocess.run(["wtype", "-s", "300", *args], check=True, **as_user(USER, self.env))


@pytest.fixture
def wayland(desktop, spawn, folder):
    """The environment of a program on that display."""
    (folder / "sway.conf").write_text("xwayland disable\noutput * resolution 1280x800\n")
    headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "DISPLAY": ""}
    for stale in RUNTIME.glob("wayland-*"):
        stale.unlink()
    spawn("sway", "--config", folder / "sway.conf", user=USER, env=headless)
    (socket,) = wait_until(lambda: list(RUNTIME.glob("wayland-?")), "sway")
    env = {"WAYLAND_DISPLAY": socket.name, "GDK_BACKEND": "wayland", "DISPLAY": "", "G_DEBUG": ""}
    # Without a keyboard that stays, no window has the focus between two calls of wtype.
    spawn("wtype", "-k", "Shift_L", "-s", "3600000", user=USER, env=env)
    return env


@pytest.fixture
def open_window(desktop, spawn, wayland):
    def start(**more):
        own = {
            "ASAN_OPTIONS": "detect_leaks=0",
            "XDG_CONFIG_HOME": str(desktop.home / f"config-{USER}"),
        }
        log = desktop.home / "wayland.log"
        with log.open("w") as output:
            env = wayland | APP_ENV | own | more
            process = spawn(APP, user=USER, env=env, cwd=desktop.home, stderr=output)
        return WaylandWindow(process, log, wayland)

    return start


def test_from_the_list_to_the_line_at_fault(desktop, spawn, folder, wayland, open_window):
    configure(desktop, USER, duration=2)
    (folder / "serve.py").write_text(WORKLOAD)
    time.sleep(1)
    assert spawn(PYTHON, folder / "serve.py", user=USER, stdout=subprocess.PIPE).stdout.readline()
    window = open_window()
    window.wait_for("serve.py", "label")

    settings = {"GSETTINGS_BACKEND": "memory"}
    spawn("/usr/libexec/at-spi-bus-launcher", user=USER, env=wayland | settings)
    subprocess.run(["gdbus", "wait", "-e", "-t", "60", "org.a11y.Bus"], check=True)

    # Orca writes its log in blocks, unless that goes to standard error. And it takes a program
    # for hung that does not answer within a second.
    speech = folder / "speech.log"
    start = (
        "import runpy, sys, orca.debug as d; d.debugLevel = d.LEVEL_INFO;"
        "import pyatspi; pyatspi.setTimeout(60_000, 60_000);"
        "runpy.run_path('/usr/bin/orca', run_name='__main__')"
    )
    with speech.open("w") as log:
        # Orca 43 reads a keymap from an X server, as it would from Xwayland.
        env = wayland | settings | {"DISPLAY": os.environ["DISPLAY"]}
        spawn("/usr/bin/python3", "-u", "-c", start, user=USER, env=env, stdout=log, stderr=log)

    heard = 0

    def wait_until_said(text):
        """After what was waited for last. Orca takes long over the events of a new page."""

        def said():
            nonlocal heard
            lines = speech.read_text(errors="replace").splitlines()
            for number, line in enumerate(lines[heard:], heard):
                if "SPEECH OUTPUT" in line and text in line:
                    heard = number + 1
                    return True
            return False

        wait_until(said, f"Orca to say {text}", 180)

    wait_until_said("Screen reader on")
    window.key("slash")
    window.type("serve.py")
    window.key("Return", "Return")
    window.wait_for("time.sleep(0.02)")
    wait_until_said("goes to sleeping in crunch_numbers")

    window.key("alt+e")
    wait_until_said("crunch_numbers (serve.py) · ")
    window.key("Up")
    wait_until_said("<module> (serve.py)")
    window.key("Down")
    wait_until_said("crunch_numbers (serve.py) · ")
    window.key("alt+1", "alt+s")
    window.wait_for("Line 8: ")
    wait_until_said("time.sleep(0.02)")
    window.key("ctrl+q")
    assert window.process.wait(60) == 0


def swaymsg(*args):
    socket = max(RUNTIME.glob("sway-ipc.*"), key=lambda path: path.stat().st_mtime)
    return subprocess.check_output(["swaymsg", "-s", socket, *args], text=True)


def open_with_portals(spawn, wayland, open_window):
    env = wayland | {"XDG_CURRENT_DESKTOP": "GNOME", "GSETTINGS_BACKEND": "memory"}
    for program, name in (("-gtk", "impl.portal.desktop.gtk"), ("", "portal.Desktop")):
        spawn(f"/usr/libexec/xdg-desktop-portal{program}", user=USER, env=env)
        subprocess.run(["gdbus", "wait", "-e", "-t", "60", f"org.freedesktop.{name}"], check=True)
    return open_window(
        GDK_DEBUG="gl-disable,portals", GTK_USE_PORTAL="1", GNOTIFICATION_BACKEND="portal"
    )


def test_a_recording_is_announced_through_the_portal(desktop, spawn, folder, wayland, open_window):
    configure(desktop, USER, duration=11)
    start_script(spawn, folder, "serve.py", user=USER)
    calls = folder / "calls"
    with calls.open("w") as output:
        env = APP_ENV | {"GTK_A11Y": "none", "G_DEBUG": ""}
        spawn(PYTHON, Path(__file__).with_name("desktop_peer.py"), "text", stdout=output, env=env)
    subprocess.run(["gdbus", "wait", "-e", "-t", "60", "org.freedesktop.Notifications"], check=True)
    window = open_with_portals(spawn, wayland, open_window)
    select(window, "serve.py")
    window.key("Return")
    window.wait_for("Sampling", "label")
    swaymsg("workspace", "elsewhere")
    wait_until(lambda: "'Recording Finished', 'serve.py'" in calls.read_text(), "the notification")


def test_a_folder_is_opened_through_the_portal(spawn, folder, wayland, open_window):
    (folder / "profiles").mkdir()
    (folder / "profiles/stacks.txt").write_text("main;chosen_here 500\n")
    window = open_with_portals(spawn, wayland, open_window)
    window.wait_for("Python process", "label")
    window.key("ctrl+o")
    wait_until(lambda: '"xdg-desktop-portal-gtk"' in swaymsg("-t", "get_tree"), "the chooser")
    window.wait_for("File Chooser Widget")
    time.sleep(1)
    window.key("ctrl+l")
    window.type(f"{folder}/profiles/")
    time.sleep(1)
    window.press("Select")
    window.wait_for("chosen_here")
