"""Text from the clipboard."""

import random

from support import logs
from support.chooser import on_clipboard


def test_a_pasted_log_opens_as_a_dump(desktop):
    window = desktop.open()
    window.wait_for("Python process", "label")
    with on_clipboard("Nothing to see\n"):
        window.key("ctrl+v")
        window.wait_for("holds no stack dump")
    with on_clipboard(logs.disguise(random.Random(3), logs.job())):
        window.key("ctrl+v")
        window.wait_for("has not arrived")
    window.wait_for("Pasted Text")
