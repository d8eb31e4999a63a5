"""GTK's own file chooser."""

import contextlib
import re
import subprocess

from support.programs import APP, wait_until
from support.window import xdotool


def chooser_schemas(folder):
    """The file chooser aborts without its own GTK's schemas, which Conda leaves uncompiled."""
    libraries = subprocess.check_output(["ldd", APP], text=True)
    prefix = re.search(r"libgtk-4\S+ => (.*?)/lib(64)?/", libraries)[1] or "/usr"
    schemas = f"{prefix}/share/glib-2.0/schemas"
    subprocess.run(["glib-compile-schemas", "--targetdir", folder, schemas], check=True)
    return {"GSETTINGS_SCHEMA_DIR": str(folder)}


@contextlib.contextmanager
def on_clipboard(text):
    """Not for longer: GTK 4.8 leaks when it starts while the clipboard has an owner."""
    select = ["xclip", "-selection", "clipboard"]
    owner = subprocess.Popen([*select, "-quiet"], stdin=subprocess.PIPE, text=True)
    try:
        with owner.stdin:
            owner.stdin.write(text)
        read = [*select, "-out"]
        wait_until(lambda: subprocess.run(read, capture_output=True).stdout == text.encode(), text)
        yield
    finally:
        owner.terminate()
        owner.wait()


def choose(title, path, mnemonic="o"):
    """Paste a path into the chooser of that title, and press its Open or Save button.

    By keys alone: GTK 4.8 may log a critical if it is read over AT-SPI while the chooser closes.
    """

    def find():
        return xdotool("search", "--onlyvisible", "--name", f"^{title}$")

    chooser = wait_until(find, f"the chooser {title}")
    xdotool("windowactivate", "--sync", chooser, "sleep", 1, "key", "ctrl+l", "ctrl+a")
    # Typing would race with the chooser's completion.
    with on_clipboard(str(path)):
        xdotool("key", "ctrl+v", "sleep", 1, "key", f"alt+{mnemonic}")
        wait_until(lambda: not find(), "the chooser to close")
