"""The list of jobs, its keys, and what stands in its place."""

import shutil
import socket
import subprocess
from pathlib import Path

from support.programs import AGENT, APP, wait_until
from support.window import xdotool
from support.window_jobs import (
    configure,
    select,
    settings_file,
    start_ranks,
    start_script,
)


def test_help_and_version_need_no_display():
    def run(option):
        return subprocess.run([APP, option], env={}, capture_output=True, text=True, check=True)

    assert "--demo" in run("--help").stdout
    assert run("--version").stdout.startswith("stakeout ")


def test_keys_and_refresh(desktop, spawn):
    # PIDs are short here, and a search for one would also match digits in these two names.
    socket.sethostname("desk")
    folder = Path("/tmp/job")
    folder.mkdir()
    ranks = start_ranks(spawn, folder, 3)
    window = desktop.open()
    select(window, "train.py")
    window.key("Escape", "space", "j", "j", "Down", "k")
    window.wait_for("RANK=1", "label")
    window.wait_for(str(ranks[1].pid), "label")
    window.wait_for(str(folder), "label")

    late = start_script(spawn, folder, "<b>late&.py")
    window.wait_for("<b>late&.py", "label")
    late.kill()
    late.wait()
    window.key("r")
    window.wait_gone("<b>late&.py", "label")
    window.key("shift+Down")
    window.wait_for("2 processes to sample")
    window.wait_for("RANK=1", "label")

    window.key("Left", "Left")
    window.wait_gone("Rank 2", "label")
    window.key("ctrl+f")
    window.type(f"train {ranks[2].pid}")
    window.wait_for("RANK=2", "label")
    window.type("q")
    window.wait_for("No Results Found")

    window.key("Escape", "ctrl+question")
    wait_until(lambda: xdotool("getactivewindow") not in ("", window.id), "the shortcuts")
    window.key("Escape")
    window.wait_for_focus()
    assert not [node for node in window.nodes("button") if node.name in ("", "GtkImage")]
    window.resize(900, 600)
    window.key("q")
    assert window.process.wait(60) == 0
    assert "window-height=6" in settings_file(desktop).read_text()


def test_a_column_sorts_and_the_window_narrows(desktop, spawn, folder):
    names = ["job-b.py", "job-c.py", "job-a.py"]
    for name in names:
        start_script(spawn, folder, name)
    configure(desktop, show_details=False)
    window = desktop.open()
    window.resize(1200, 700)
    window.wait_for("job-a.py", "label")

    for column, order in (("Name", sorted(names)), ("Name", sorted(names)[::-1]), ("PID", names)):
        window.click(column, "label")
        wait_until(lambda o=order: [t for t in window.texts("label") if t in names] == o, column)

    window.resize(420, 700)
    wait_until(lambda: "WIDTH=420" in xdotool("getwindowgeometry", "--shell", window.id), "420 px")


def test_retry_after_the_agent_failed(desktop, folder):
    for part in ("src", "data", "meson-private"):
        (folder / part).mkdir()
    shutil.copy(APP, folder / "src")
    shutil.copy(APP.parent.parent / "data/gschemas.compiled", folder / "data")
    window = desktop.open(program=[folder / "src/stakeout"])
    window.wait_for("Could Not List Processes")
    shutil.copy(AGENT, folder / "src")
    window.press("Retry")
    window.wait_for("Python process", "label")
