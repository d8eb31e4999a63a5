import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from support.programs import CLI, PYTHON, SOURCE, cli, record, wait_until
from support.reports import (
    OpenRecording,
    function_names,
    read_recording,
    read_report,
    samplers,
)

WORKLOADS = SOURCE / "tests/capture/workloads"

# It goes on once its input ends.
WAITER = """
import sys
def waiter():
    print("out", flush=True), print("err", file=sys.stderr), sys.stdin.read()
waiter()
sys.exit(7)
"""


@pytest.mark.parametrize("record_format", ["speedscope", "svg"])
def test_output_and_exit_status(spawn, folder, record_format):
    recording = OpenRecording(
        *(spawn, "--format", record_format, "--", PYTHON, "-c", WAITER),
        output=folder,
        user="alice",
        stdin=subprocess.PIPE,
    )
    assert recording.process.stdout.readline() == "out\n"
    recording.wait_for_samples()
    report = recording.finish()
    assert recording.stderr == "err\nThe command ended with exit status 7.\n"
    assert read_recording(report)["exit_status"] == 7
    assert "waiter" in function_names(report)
    assert [process["status"] for process in read_report(report)["processes"]] == ["ok"]


def test_py_spy_is_an_ancestor(spawn, folder):
    """Yama lets nothing else attach."""
    code = "import os, sys; print(os.getppid(), flush=True); sys.stdin.read()"
    recording = OpenRecording(spawn, "--", PYTHON, "-c", code, output=folder, stdin=subprocess.PIPE)
    status = Path(f"/proc/{int(recording.process.stdout.readline())}/status").read_text()
    assert f"PPid:\t{recording.samplers[0]}\n" in status
    recording.finish()


def test_children_become_processes(folder):
    script = f"sleep 0.3; {PYTHON} {WORKLOADS}/pool.py fork 1.5; exit 4"
    report = record("--", "sh", "-c", script, output=folder)
    processes = read_report(report)["processes"]
    assert len(processes) == 3
    assert all(process["total"] > 0 and (report / process["svg"]).exists() for process in processes)
    assert "nap" in function_names(report)
    assert read_recording(report)["exit_status"] == 4


def test_command_outlives_the_sampling(spawn, folder):
    with open(folder / "out", "w") as out:
        stakeout = spawn(
            *(CLI, "record", "-d", 1.5, "-o", folder, "--", PYTHON, "-c"),
            "import sys; print(sys.stdin.read())",
            stdin=subprocess.PIPE,
            stdout=out,
        )
    assert stakeout.wait(90) == 0
    assert read_recording(Path((folder / "out").read_text().strip()))["still_running"]
    stakeout.communicate(b"alive")
    wait_until(lambda: (folder / "out").read_text().endswith("alive\n"), "the command's output")


def test_ctrl_c_reaches_the_command_and_keeps_the_samples(spawn, folder):
    recording = OpenRecording(spawn, "--", PYTHON, WORKLOADS / "spin.py", output=folder)
    recording.process.stdout.readline()
    recording.wait_for_samples()
    os.killpg(recording.process.pid, signal.SIGINT)
    assert "work" in function_names(recording.finish())
    assert "KeyboardInterrupt" in recording.stderr


def test_command_outlives_stakeout(spawn, folder):
    recording = OpenRecording(
        *(spawn, "--blocking", "--", PYTHON, "-c", "import sys; print(sys.stdin.read())"),
        output=folder,
        stdin=subprocess.PIPE,
    )
    recording.process.kill()
    wait_until(lambda: not samplers(), "py-spy to end")
    assert recording.process.communicate("alive")[0] == "alive\n"


def test_brief_command(folder):
    report = record("--", PYTHON, "-S", "-c", "import os; os._exit(5)", output=folder)
    assert read_recording(report)["exit_status"] == 5


def test_path_is_not_joined_to_an_unfinished_line(folder):
    assert record("--", PYTHON, "-c", "print(end='99%')", output=folder).parent == folder


def test_command_without_python(folder):
    result = cli("record", "-o", folder, "--", "sh", "-c", "echo hello; exit 9", expect=1)
    assert result.stdout == "hello\n"
    assert "no Python process" in result.stderr and "exit status 9" in result.stderr


def test_python_that_py_spy_cannot_read(spawn, stand_in, folder):
    py_spy = stand_in("sleep 1.5; echo 'Error: No python processes found in process 1' >&2; exit 1")
    with open(folder / "err", "w") as err:
        stakeout = spawn(
            *(CLI, "record", "--py-spy", py_spy, "-o", folder, "--", PYTHON, "-c", WAITER),
            stdin=subprocess.PIPE,
            stderr=err,
        )
    assert stakeout.wait(90) == 1
    assert re.search(r"still running.*Python 3\.\d+, py-spy 0", (folder / "err").read_text(), re.S)


def test_missing_command(folder):
    result = cli("record", "-o", folder, "--", "no-such-program", expect=1)
    assert "“no-such-program” could not be started: No such file" in result.stderr
