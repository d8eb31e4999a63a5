"""Names stay text on every page of the window, from the list to a comparison."""

import subprocess

from support.programs import PYTHON
from support.window import VIEW_KEYS
from support.window_jobs import configure, wait_for_report

SCRIPT = b"<b>a&b 'c\"\n\xff\xe6\x97\xa5.py".decode(errors="surrogateescape")
SHOWN_SCRIPT = "<b>a&b 'c\"\\n\ufffd日.py"
FUNCTION = "x<i>Größe</i> & 数据/%s\x1b"
SHOWN_FUNCTION = "x<i>Größe</i> & 数据/%s\\x1b"
WORKLOAD = f"""\
import ctypes, threading, time

ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)

def work():
    print(flush=True)
    while True:
        time.sleep(0.5)  # too long for a busy machine to change the verdict

threading.current_thread().name = "<u>thread</u>"
name = {FUNCTION!r}
work.__code__ = work.__code__.replace(co_name=name, co_qualname=name, co_filename="a<s>&;.py")
work()
"""


def test_every_page(desktop, spawn, folder):
    """Bad markup would log a warning, which ends the window."""
    reports = configure(desktop, duration=2)
    (folder / SCRIPT).write_text(WORKLOAD)
    assert spawn(PYTHON, folder / SCRIPT, stdout=subprocess.PIPE).stdout.readline()
    window = desktop.open()
    window.wait_for(SHOWN_SCRIPT)
    window.action("search", "'a&b'")
    for action in ("dump", "live"):
        window.action(action)
        window.wait_for(SHOWN_FUNCTION)
        window.action("back")
        window.wait_gone(SHOWN_FUNCTION)

    window.action("record")
    saved, _ = wait_for_report(reports)
    window.wait_for("What Was Checked")
    for text in (SHOWN_FUNCTION, SHOWN_SCRIPT):
        window.wait_for(text)
    marks = {0: "<u>thread</u>", 2: "Flame graph from the SVG file", 4: "Source Not Available"}
    for number, key in enumerate(VIEW_KEYS):
        window.key(key)
        window.wait_for(marks.get(number, "Result Menu"))
    (folder / "before.txt").write_text("other 500\n")
    window.action("compare", repr((str(folder / "before.txt"), saved.as_uri())))
    window.wait_for("Largest Changes")
    window.wait_for(SHOWN_FUNCTION)
