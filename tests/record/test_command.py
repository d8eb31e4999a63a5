import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from support.programs import CLI, PYTHON, SOURCE, cli, cpu_seconds, only_py_spy, record, wait_until
from support.reports import (
    OpenRecording,
    Recording,
    function_names,
    read_facts,
    read_recording,
    read_report,
    samplers,
)

WORKLOADS = SOURCE / "tests/record/workloads"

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
    if record_format == "speedscope":
        recording.wait_for("waiter")
    report = recording.finish(expect=7)
    assert recording.stderr.startswith("err\nThe command ended with exit status 7.\n")
    assert read_recording(report)["exit_status"] == 7
    assert "waiter" in function_names(report)
    assert [process["status"] for process in read_report(report)["processes"]] == ["ok"]


def burn(name):
    """A command that computes until it gets SIGUSR1."""
    setup = "import os, signal\nsignal.signal(signal.SIGUSR1, lambda *_: os._exit(0))"
    return f"{PYTHON} -c '{setup}\ndef {name}():\n  while True: pass\n{name}()'"


def check_two_pythons(spawn, folder, **kwargs):
    script = f"{burn('one')}; sleep 0.5; {burn('two')}"
    recording = Recording(spawn, "--", "sh", "-c", script, output=folder, **kwargs)
    for name in "one", "two":
        os.kill(*recording.wait_for(name), signal.SIGUSR1)
    report = recording.finish()
    assert {"one", "two"} <= function_names(report)
    assert [process["status"] for process in read_report(report)["processes"]] == ["ok", "ok"]


def test_every_python_of_a_script_is_recorded(spawn, folder):
    check_two_pythons(spawn, folder)


def test_a_command_gets_dumps_and_cpu_times(spawn, folder):
    recording = OpenRecording(spawn, "--", "sh", "-c", burn("one"), output=folder)
    (pid,) = recording.wait_for("one")
    before = cpu_seconds(pid)
    wait_until(lambda: cpu_seconds(pid) > before + 0.3, "it to compute")
    recording.process.send_signal(signal.SIGINT)
    wait_until(lambda: not samplers(), "py-spy to end")
    os.kill(pid, signal.SIGUSR1)
    report = recording.finish()
    # Taken as soon as it is sampled, which may be while Python still starts up.
    (dumped,) = json.loads((report / f"dump/pid-{pid}.start.json").read_text())
    assert dumped["os_thread_id"] == pid
    (thread,) = read_facts(report, pid)["threads"]
    assert thread["cpu_seconds"] > 0.2


def test_the_answer_is_on_stderr_and_the_path_on_stdout(spawn, folder):
    recording = Recording(spawn, "--", "sh", "-c", burn("one"), output=folder)
    os.kill(*recording.wait_for("one", ticks=200), signal.SIGUSR1)
    assert recording.finish().parent == folder
    assert "`one` (<string>:4)" in recording.stderr


def ancestors(pid):
    while pid > 1:
        pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
        yield pid


@pytest.fixture
def yama_claims_scope_1():
    """The guest of test_yama.py has the real thing, and is too slow for every run."""
    kernel = Path("/proc/sys/kernel")
    subprocess.run(["mount", "-t", "tmpfs", "none", kernel], check=True)
    (kernel / "yama").mkdir()
    (kernel / "yama/ptrace_scope").write_text("1\n")
    yield
    subprocess.run(["umount", "--lazy", kernel], check=True)


def test_under_yama_py_spy_is_an_ancestor(spawn, folder, yama_claims_scope_1):
    code = "import os, sys; print(os.getpid(), flush=True); sys.stdin.read()"
    recording = OpenRecording(
        *(spawn, "--", PYTHON, "-c", code), output=folder, stdin=subprocess.PIPE, user="alice"
    )
    assert recording.samplers[0] in ancestors(int(recording.process.stdout.readline()))
    recording.finish()


def test_under_yama_every_python_of_a_script_is_recorded(spawn, folder, yama_claims_scope_1):
    check_two_pythons(spawn, folder, user="alice")


def test_children_become_processes(spawn, folder):
    script = f"sleep 0.3; {PYTHON} {WORKLOADS}/pool.py fork 600; exit 4"
    recording = Recording(spawn, "--", "sh", "-c", script, output=folder)
    for pid in recording.wait_for("map") + recording.wait_for("nap", count=2):
        os.kill(pid, signal.SIGKILL)
    report = recording.finish(expect=4)
    processes = read_report(report)["processes"]
    assert len(processes) == 3
    assert all(process["total"] > 0 and (report / process["svg"]).exists() for process in processes)
    assert "nap" in function_names(report)
    assert read_recording(report)["exit_status"] == 4


@pytest.mark.parametrize("waits", [True, False])
def test_command_outlives_the_sampling(spawn, folder, waits):
    stakeout = spawn(
        *(CLI, "record", "-d", 1.5, "-o", folder, "--", PYTHON, "-c"),
        "import sys; print(sys.stdin.read()); sys.exit(5)",
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        text=True,
    )
    assert any("Waiting for the command" in line for line in stakeout.stderr)
    (report,) = folder.iterdir()
    assert read_recording(report)["still_running"] and not (report / "UNFINISHED").exists()
    if not waits:
        stakeout.terminate()
        stakeout.wait(60)
    stakeout.stdin.write("alive")
    stakeout.stdin.close()
    words = ["alive", str(report)]
    assert stakeout.stdout.read().split() == (words if waits else words[::-1])
    assert stakeout.wait(60) == (5 if waits else 0)


def test_ctrl_c_reaches_the_command_and_keeps_the_samples(spawn, folder):
    recording = OpenRecording(spawn, "--", PYTHON, WORKLOADS / "spin.py", output=folder)
    recording.wait_for("work")
    os.killpg(recording.process.pid, signal.SIGINT)
    assert "work" in function_names(recording.finish(expect=128 + signal.SIGINT))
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
    report = record("--", PYTHON, "-S", "-c", "import os; os._exit(5)", output=folder, expect=5)
    assert read_recording(report)["exit_status"] == 5


def test_path_is_not_joined_to_an_unfinished_line(folder):
    assert record("--", PYTHON, "-c", "print(end='99%')", output=folder).parent == folder


def test_command_without_python(folder):
    result = cli("record", "-o", folder, "--", "sh", "-c", "echo hello; exit 9", expect=9)
    assert result.stdout == "hello\n"
    assert "no Python process" in result.stderr and "exit status 9" in result.stderr


def test_python_that_py_spy_cannot_read(spawn, stand_in, folder):
    py_spy = stand_in(
        f"ln -s /proc/$$ {folder}/tried; "
        "echo 'Error: Unsupported version of Python: 3.99' >&2; exit 1"
    )
    recording = Recording(
        *(spawn, *only_py_spy(py_spy), "--", PYTHON, "-c", WAITER),
        output=folder,
        stdin=subprocess.PIPE,
    )
    tried = folder / "tried"
    wait_until(lambda: tried.is_symlink() and not tried.exists(), "py-spy to fail")
    recording.finish(expect=7)
    assert re.search(r"Python 3\.\d+", recording.stderr)


def test_missing_command(folder):
    result = cli("record", "-o", folder, "--", "no-such-program", expect=1)
    assert "“no-such-program” could not be started: No such file" in result.stderr
