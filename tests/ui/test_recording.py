"""From a row of the list to the flame graph and the folder, with the real py-spy."""

import subprocess

from support.programs import APP, PYTHON, as_user, wait_until
from support.targets import running
from support.window_jobs import (
    configure,
    select,
    settings_file,
    start_ranks,
    start_script,
    wait_for_report,
)

BRIEF = """\
import os, time

print("\\033[1m" + os.environ["WHO"])
while not os.path.exists(os.path.expanduser("~/go")):
    time.sleep(0.05)
time.sleep(1.5)
exit(3)
"""


def wait_for_graph(window):
    """Not the answer: on a busy machine that is about the job's wait for a core."""
    window.wait_for("What Was Checked")
    window.key("alt+2")
    window.wait_for("crunch_numbers")


def test_record_a_job_and_open_it_again(desktop, spawn, folder):
    reports = configure(desktop, duration=2)
    ranks = start_ranks(spawn, folder, 2)
    window = desktop.open()
    select(window, "train.py")
    window.key("Return")
    wait_for_graph(window)
    saved, report = wait_for_report(reports)
    assert [(p["pid"], p["rank"], p["status"]) for p in report["processes"]] == [
        (child.pid, rank, "ok") for rank, child in enumerate(ranks)
    ]
    assert all((saved / f"raw/pid-{child.pid}.svg").is_file() for child in ranks)
    window.key("alt+Left")
    window.wait_gone("crunch_numbers")
    window.quit()

    window = desktop.open()
    window.wait_for("train.py", "label")
    window.choose("Open", *["Down"] * 4, "Return")
    wait_for_graph(window)
    window.key("alt+Left")
    window.wait_gone("crunch_numbers")
    window.key("d")  # the focus is back in the list, not in the closed menu
    window.wait_for("Take Stacks Again")
    window.key("alt+Left")
    window.wait_gone("Take Stacks Again")

    moved = saved.rename(folder / "moved")
    subprocess.run([APP, "moved"], cwd=folder, check=True, timeout=60, **as_user(None))
    wait_for_graph(window)
    window.action("compare", repr((str(moved), str(moved))))
    window.wait_for("Before")
    window.action("open", repr(str(saved)))
    window.wait_for("Could Not Open")


def test_record_a_command(desktop, folder):
    reports = configure(desktop)
    (folder / "brief.py").write_text(BRIEF)
    window = desktop.open(env={"HOME": str(folder)})
    window.key("ctrl+n")
    window.wait_for_focus("Record a Command")
    window.type(f"WHO=hello {PYTHON} ~/brief.py")
    window.key("Return")
    wait_until(lambda: running("stakeout-probe"), "the probe")
    (folder / "go").touch()
    window.wait_for("exit status 3")
    window.wait_for_focus()
    output = window.wait_for("Output")
    wait_until(lambda: output.text() == "hello\n", "the output without its escape sequence")
    window.key("Return")
    window.wait_for("What Was Checked")
    saved, report = wait_for_report(reports)
    assert report["total"] > 0 and saved.name.startswith("py-spy-report-brief.py-")


def test_nothing_leaks(desktop, spawn, folder):
    """Without AT-SPI, so that a sanitizer build checks for leaks as well."""
    reports = configure(desktop, duration=1)
    start_script(spawn, folder, "serve.py")
    window = desktop.open(leaks=True, env={"GTK_A11Y": "none"})

    def record():
        window.action("search", "'serve.py'")
        window.action("record")
        return reports.exists()

    wait_until(record, "the recording to start")
    saved, report = wait_for_report(reports)
    assert report["total"] > 0
    # Until then, quitting would ask whether to stop the recording.
    wait_until(lambda: saved.name in settings_file(desktop).read_text(), "the report to open")
