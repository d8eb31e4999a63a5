"""Text from the clipboard."""

import random
import subprocess

from support import logs


def test_a_pasted_log_opens_as_a_dump(desktop, spawn, folder):
    def copy(text):
        (folder / "copied").write_text(text)
        command = ["xclip", "-selection", "clipboard", folder / "copied"]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)

    window = desktop.open()
    window.wait_for("Python process", "label")
    copy("Nothing to see\n")
    window.key("ctrl+v")
    window.wait_for("holds no stack dump")
    copy(logs.disguise(random.Random(3), logs.job()))
    window.key("ctrl+v")
    window.wait_for("has not arrived")
    assert window.shows("Pasted Text")
