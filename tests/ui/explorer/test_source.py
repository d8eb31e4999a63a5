"""Shares stand only beside the file that ran."""

import json
import subprocess
import time

from support.folders import add_process, put
from support.programs import PYTHON, record
from support.result import Result


def test_source_in_a_calm_job(desktop, folder):
    script = folder / "work.py"
    script.write_text("def work():\n    cheap()\n    costly()\n")
    stacks = {f"work@{script}:3": 60, f"work@{script}:2": 20, "gone@/absent/a.py:1": 20}
    add_process(folder / "job", 10, stacks)
    window = desktop.open(folder / "job", dark=True)
    window.wait_for("80% of the working time")
    window.wait_for("costly()")
    result = Result(window)
    result.show("33", "Source")
    result.expect("The profile does not say where the program ran")
    result.expect("Line 3 in work: 60.0%\nLine 2 in work: 20.0%")
    window.press("It Is the Same File")
    result.expect(str(script), "Line 3: 60.0%")
    window.key("ctrl+f")
    window.type("gone")
    window.key("Return")
    result.expect("“/absent/a.py” was not found")
    result.expect("Line 1 in gone: 20.0%")


def test_source_has_shares_only_on_the_file_that_ran(desktop, spawn, folder):
    script, older = folder / "work.py", folder / "older.py"
    text = "import time\ndef work():\n    print(flush=True); time.sleep(99)\nwork()\n"
    older.write_text("\n\n" + text)
    script.write_text(text)
    time.sleep(1)
    child = spawn(PYTHON, script, stdout=subprocess.PIPE)
    child.stdout.readline()

    def expect(report, text):
        window = desktop.open(report)
        result = Result(window)
        result.show("33", "Source")
        result.expect(text)
        assert ("Line 3: " in result.text()) == text.startswith("Line")
        window.quit()

    report = record("--pid", child.pid, "--duration", 1, output=folder)
    expect(report, "Line 3: 100.0%")
    facts = report / f"facts/pid-{child.pid}.json"
    put(facts, json.loads(facts.read_text()) | {"host": "another"})
    expect(report, "The program ran on another computer")

    # Before the recording begins, and by a file whose time of modification is earlier still.
    older.rename(script)
    expect(record("--pid", child.pid, "--duration", 1, output=folder), "This file has changed")


def test_a_calm_verdict_admits_what_is_missing(desktop, folder):
    script = folder / "work.py"
    script.write_text("work()\n")
    job = folder / "job"
    stacks = {f"{name}@{script}:1": 40 for name in ("read", "work", "write")}
    add_process(job, 10, stacks, container="docker 0123", threads=[])
    for pid in range(20, 45):
        put(
            job / f"facts/pid-{pid}.json", {"pid": pid, "outcome": "failed", "detail": f"no. {pid}"}
        )
    for pid in (12, 13):
        put(job / f"facts/pid-{pid}.json", {"pid": pid, "outcome": "not-python"})
    put(desktop.home / "config-None/stakeout/meanings.txt", b"nonsense\n")
    window = desktop.open(job)
    window.wait_for("Nothing looks wrong in what could be read.")
    window.wait_for("Processes 12-13: No Python interpreter was found")
    window.wait_for("And 6 more.")
    window.wait_for("meanings.txt")
    result = Result(window)
    result.show("33", "Source")
    result.expect("The program ran in a container")


def test_a_server_s_source_is_trusted_without_its_master(desktop, spawn, folder):
    (folder / "slow.py").write_text(
        "import time\ndef load():\n    print(flush=True); time.sleep(99)\n"
        "def other(): pass\n\n\nload()\n"
    )
    time.sleep(1)
    master = spawn("gunicorn", "-b", "unix:socket", "slow:app", cwd=folder, stdout=subprocess.PIPE)
    master.stdout.readline()
    window = desktop.open(record("--job", master.pid, "--duration", 2, output=folder))
    window.wait_for("time.sleep(99)")
    assert not window.shows("may have changed") and not window.shows("def other")
