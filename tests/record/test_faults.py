import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support.folders import analyze
from support.programs import cli, conda_python, only_py_spy, record, wait_until
from support.reports import (
    OpenRecording,
    function_names,
    process_state,
    read_facts,
    read_report,
    samplers,
)

ON_SIGNAL = """
import os, signal, time
signal.signal(signal.SIGUSR1, lambda *_: {})
def before():
    print(flush=True)
    while True:
        time.sleep(0.01)
before()
"""


def statuses(report):
    return {process["pid"]: process["status"] for process in read_report(report)["processes"]}


def test_target_exits(start, spawn, folder):
    leaver, stayer = start(ON_SIGNAL.format("os._exit(0)")), start("spin.py")
    recording = OpenRecording(
        spawn, "--pid", leaver.pid, "--pid", stayer.pid, output=folder, count=2
    )
    recording.wait_for("before")
    recording.wait_for("work")
    leaver.send_signal(signal.SIGUSR1)
    wait_until(lambda: len(samplers()) == 1, "one py-spy to end")
    recording.process.send_signal(signal.SIGINT)
    report = recording.finish()
    assert {"before", "work"} <= function_names(report)
    assert read_facts(report, leaver.pid)["outcome"] == "exited"
    assert f"Process {leaver.pid}: The process ended" in recording.stderr


@pytest.mark.parametrize("action", ["os.execvp('sleep', ['sleep', '600'])", "os.fork()"])
def test_target_execs_or_forks(start, spawn, folder, action):
    child = start(ON_SIGNAL.format(action))
    recording = OpenRecording(spawn, "--pid", child.pid, output=folder)
    recording.wait_for("before")
    child.send_signal(signal.SIGUSR1)
    entry = Path(f"/proc/{child.pid}")
    wait_until(
        lambda: (
            (entry / "comm").read_text() == "sleep\n"
            or (entry / f"task/{child.pid}/children").read_text()
        ),
        action,
    )
    recording.process.send_signal(signal.SIGINT)
    assert "before" in function_names(recording.finish())
    assert child.poll() is None


def test_stopped_target_stays_stopped(start, folder):
    child = start("spin.py")
    child.send_signal(signal.SIGSTOP)
    wait_until(lambda: process_state(child.pid) == "T", "the stop")
    report = record("--pid", child.pid, "--duration", 0.3, output=folder)
    assert read_facts(report, child.pid)["threads"][0]["state"] == "T"
    refused = cli("record", "--pid", child.pid, "--blocking", "-d", 1, "-o", folder, expect=1)
    assert "The process is stopped" in refused.stderr
    assert process_state(child.pid) == "T"
    child.kill()


def test_a_target_that_is_stopped_and_continued_is_not_left_frozen(start, spawn, folder):
    child = start("spin.py")
    recording = OpenRecording(spawn, "--pid", child.pid, "--blocking", output=folder)
    child.send_signal(signal.SIGSTOP)
    status = Path(f"/proc/{child.pid}/status")
    wait_until(lambda: re.search(r"State:\tt.*ShdPnd:\t0+\n", status.read_text(), re.S), "the hold")
    child.send_signal(signal.SIGCONT)
    assert "work" in function_names(recording.finish())
    wait_until(lambda: process_state(child.pid) in "RS", "the target to run")


def test_one_refusal_spares_the_others(start, folder):
    own, foreign = start("spin.py", user="alice"), start("spin.py", user="bob")
    result = cli(
        *("record", "--match", "spin.py", "--pid", 999999, "-d", 0.3, "-o", folder),
        user="alice",
        expect=3,
    )
    assert statuses(Path(result.stdout.strip())) == {
        own.pid: "ok",
        foreign.pid: "permission-denied",
    }
    assert f"Process {foreign.pid}: " in result.stderr and "--elevate" in result.stderr
    assert "Process 999999 is not running" in result.stderr


def test_refusal_of_all_leaves_no_folder(start, folder):
    child = start("spin.py")
    result = cli("record", "--pid", child.pid, "-o", folder, user="alice", expect=1)
    assert "another user" in result.stderr
    assert (result.stdout, list(folder.iterdir())) == ("", [])


@pytest.mark.parametrize(
    ("code", "status", "words"),
    [
        ("kill -SEGV $$", "py-spy-crashed", "py-spy crashed"),
        ("kill -KILL $$", "py-spy-killed", "ended py-spy"),
        ("exit 0", "unreadable", "could not be read"),
        (
            "echo 'Error: Unsupported version of Python: 3.99.0' >&2; exit 1",
            "unsupported-python",
            "py-spy 0.",
        ),
    ],
    ids=lambda value: value.split()[0],
)
def test_py_spy_fails_for_one(start, stand_in, folder, code, status, words):
    good, bad = start("spin.py"), start("spin.py")
    py_spy = stand_in(code, pid=bad.pid, counts=True)
    result = cli("record", "-m", "spin.py", "-d", 0, "-o", folder, *only_py_spy(py_spy), expect=3)
    assert statuses(Path(result.stdout.strip())) == {good.pid: "ok", bad.pid: status}
    assert f"Process {bad.pid}: " in result.stderr and words in result.stderr
    assert bad.poll() is None


def test_errors_are_reported_with_the_samples(start, stand_in, folder):
    child = start("spin.py")
    py_spy = stand_in('"$real" "$@" -d 1 | sed "s/Errors: [0-9]*/Errors: 26000/"; exit')
    report = record("--pid", child.pid, "--duration", 0, *only_py_spy(py_spy), output=folder)
    assert read_facts(report, child.pid)["errors"] == 26000
    assert "poor-coverage" in {finding["kind"] for finding in read_report(report)["findings"]}


def test_py_spy_is_missing(start, folder):
    result = cli("record", "--pid", start("spin.py").pid, *only_py_spy(folder / "none"), expect=1)
    assert "py-spy" in result.stderr and "install" in result.stderr.lower()


def test_agent_is_killed(start, spawn, folder):
    child = start("spin.py")
    recording = OpenRecording(spawn, "--pid", child.pid, "--blocking", output=folder)
    pid = recording.process.pid
    (agent,) = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    os.kill(int(agent), signal.SIGKILL)
    assert recording.finish(expect=1) is None
    assert "connection" in recording.stderr
    wait_until(lambda: not samplers(), "py-spy to end")
    wait_until(lambda: process_state(child.pid) in "RS", "the target to run")


def test_bad_destination_is_found_first(start, stand_in, folder):
    child = start("spin.py", user="alice")
    py_spy = stand_in(f"touch {folder}/recorded")
    result = cli(
        "record", "--pid", child.pid, "-o", "/usr", *only_py_spy(py_spy), user="alice", expect=1
    )
    assert "/usr" in result.stderr
    assert not (folder / "recorded").exists()


@pytest.fixture
def disk(folder):
    path = folder / "disk"
    path.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", path], check=True)
    yield path
    subprocess.run(["umount", path], check=True)


def record_until_full(start, spawn, disk, state, temporary):
    env = {"XDG_STATE_HOME": str(state), "TMPDIR": str(temporary)}
    recording = OpenRecording(spawn, "--pid", start("spin.py").pid, output=disk, env=env)
    recording.wait_for("work")
    [begun] = disk.iterdir()
    subprocess.run(["dd", "if=/dev/zero", f"of={disk}/filler", "bs=4k"], check=False)
    recording.process.send_signal(signal.SIGINT)
    return recording, begun


def test_disk_fills_meanwhile(start, spawn, folder, disk):
    report = record_until_full(start, spawn, disk, folder, folder)[0].finish(expect=1)
    assert [path.name for path in disk.iterdir()] == ["filler"]
    assert report.parent == folder / "stakeout"
    assert "work" in function_names(report)
    assert read_report(report)["processes"][0]["sampler"] == "probe"


def test_the_trace_stays_when_no_disk_has_room(start, spawn, disk):
    recording, begun = record_until_full(start, spawn, disk, disk, disk)
    assert recording.finish(expect=1) is None and str(begun) in recording.stderr
    assert "work" in {row["name"] for row in analyze(begun, expect=3)["functions"]}


def test_odd_names(spawn, folder):
    script = folder / os.fsdecode(b'<b> "a\nb" \xe6\x97\xa5.py')
    code = "def odd():\n print(flush=True)\n while True: time.sleep(0.01)\nodd()"
    script.write_text(f"import time\nexec(compile({code!r}, 'a\\x1bb;c.py', 'exec'))")
    child = spawn("python3", script, os.fsdecode(b"\xff"), stdout=subprocess.PIPE)
    child.stdout.readline()
    result = cli("record", "--match", "日", "-d", 0.3, "-o", folder, env={"LC_ALL": "C"})
    report = Path(result.stdout.splitlines()[-1])
    assert report.parent == folder
    functions = {(entry["name"], entry["file"]) for entry in read_report(report)["functions"]}
    assert ("odd", "a\x1bb;c.py") in functions
    assert '<b> "a\\nb" 日.py' in result.stderr


def test_a_python_that_was_replaced_on_disk_has_not_ended(start, folder):
    library = next(conda_python("3.9").parents[1].glob("lib/libpython3.9.so.*"))
    shutil.copy(library, folder)
    target = start(
        "spin.py", python=conda_python("3.9"), env={"LD_PRELOAD": str(folder / library.name)}
    )
    (folder / library.name).unlink()
    result = cli("dump", "--pid", target.pid, "--sampler", "py-spy", expect=1)
    assert "has been deleted or upgraded" in result.stderr and "ended" not in result.stderr
    assert "spin.py" in cli("dump", "--pid", target.pid).stdout
