"""Did the fix help, and is the proof still there next week?"""

import json
import os
import subprocess
import time
from pathlib import Path

from support.chooser import choose, chooser_schemas
from support.programs import PY_SPY, PYTHON, cli, wait_until
from support.window_jobs import configure, select, settings_file

JOB = """\
import ctypes, time

ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)

def fetch_batch():
    time.sleep({seconds})

def train():
    time.sleep(0.05)

print(flush=True)
while True:
    fetch_batch()
    train()
"""


def start_job(spawn, folder, seconds):
    (folder / "train.py").write_text(JOB.format(seconds=seconds))
    time.sleep(1)
    job = spawn(PYTHON, "train.py", cwd=folder, stdout=subprocess.PIPE)
    assert job.stdout.readline()
    return job


def buttons(window, name):
    return [node for node in window.nodes("button") if node.name == name]


def give_title(window, position, title, note):
    wait_until(lambda: len(buttons(window, "Title and Note")) == 2, "both reports")
    buttons(window, "Title and Note")[position].activate()
    window.wait_for_focus("Title and Note")
    window.type(title)
    window.key("Tab")
    window.type(note)
    window.key("Return")
    window.wait_for(f"{title} · ", "label")


def test_record_fix_record_again_title_restart_and_export(desktop, spawn, folder):
    reports = configure(desktop, duration=3)
    job = start_job(spawn, folder, 0.15)
    window = desktop.open()
    select(window, "train.py")
    window.key("Return")
    window.wait_for("time.sleep(0.15)")
    (before,) = reports.iterdir()
    cli("convert", before, "--to", "html", "--output", folder / "before.html")
    page = (folder / "before.html").read_text().partition("<iframe")[0]
    assert "time.sleep(0.15)</b>" in page and "Where the Time Goes" in page and "`" not in page
    assert "Called From" in page and "fetch_batch()</b>" in page

    job.kill()
    job.wait()
    (folder / "other").mkdir()
    start_job(spawn, folder / "other", 0.3)
    window.key("ctrl+r")
    window.wait_for("No job named “train.py” runs in the same folder")
    window.key("Escape")
    window.wait_gone("Could Not Find the Job")
    fixed = start_job(spawn, folder, 0.05)
    window.press("Record Again and Compare")
    window.wait_for("x faster: a step takes ")
    (after,) = set(reports.iterdir()) - {before}
    assert [p["pid"] for p in json.loads((after / "report.json").read_text())["processes"]] == [
        fixed.pid
    ]

    window.key("ctrl+h")
    give_title(window, 0, "Cached", "with a <cache>")
    give_title(window, 1, "Plain", "as it was")
    window.quit()

    window = desktop.open(
        env=chooser_schemas(folder) | {"HOME": str(desktop.home)}
    )  # for the trash
    window.action("reports")
    window.wait_for("Plain · ", "label")
    window.type("<CACHE")
    window.wait_gone("Plain · ")
    window.key("Tab", "Return")
    window.wait_for("What Was Checked")
    window.key("alt+5")
    window.wait_for("Plain · ", "label")
    window.click("Plain · ", "label")
    window.wait_for("From “Plain” to “Cached”")
    window.key("ctrl+shift+c")
    paste = ["xclip", "-o", "-sel", "clip"]
    wait_until(lambda: b"x faster" in subprocess.run(paste, capture_output=True).stdout, "the copy")
    window.choose("Result Menu", "h")
    choose("Export", folder / "proof.html", "s")
    window.wait_for("Saved “proof.html”")
    proof = (folder / "proof.html").read_text()
    for text in ("From “Plain” to “Cached”", "x faster", "fetch_batch", "with a &lt;cache&gt;"):
        assert text in proof
    assert "<pre>" not in proof.partition("<h2>Before")[2].partition("<h2>After")[0]  # it changed

    window.key("alt+Left", "ctrl+a", "BackSpace")
    wait_until(lambda: len(buttons(window, "Move to Trash")) == 2, "both reports")
    buttons(window, "Move to Trash")[1].activate()
    window.wait_gone("Plain · ")
    assert list(reports.iterdir()) == [after]
    assert (desktop.home / "data-None/Trash/files" / before.name / "notes.json").is_file()


def test_paths_from_the_portal_become_the_hosts(desktop, folder):
    """The attribute is set by hand, since Debian 12's portal is too old to have it."""
    configure(desktop)
    document = Path("/run/flatpak/doc/1a2b")
    (document / "größe").mkdir(parents=True)
    (document / "py-spy").touch()
    (folder / "größe").mkdir()
    for name, path in (("größe", folder / "größe"), ("py-spy", PY_SPY)):
        os.setxattr(document / name, "user.document-portal.host-path", os.fsencode(path))

    window = desktop.open(env=chooser_schemas(folder) | {"PATH": str(folder)})
    window.press("Choose py-spy")
    choose("Choose py-spy", document / "py-spy")
    window.wait_gone("py-spy was not found")
    assert f"py-spy='{PY_SPY}'" in settings_file(desktop).read_text()

    window.key("ctrl+n")
    window.press("Choose Folder")
    choose("Run In", f"{document}/größe/")
    window.wait_for(f"{folder}/größe")
    window.key("Escape")
