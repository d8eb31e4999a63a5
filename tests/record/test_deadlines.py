"""Cases that have to sit out a time limit, or to keep one."""

import time
from pathlib import Path

import pytest
from support.agent import STK, Agent
from support.folders import analyze
from support.programs import PYTHON, cli, only_py_spy
from support.reports import Recording, read_facts
from support.targets import start_python
from support.trace import RECORDS, Trace, read_until, start_probe

HANG = "trap '' INT; echo 'py-spy> Sampling process 100 times'; exec sleep 600"


@pytest.mark.parametrize("command", ["dump", "record"])
def test_py_spy_hangs_for_one(start, stand_in, folder, command):
    good, bad = start("spin.py"), start("spin.py")
    py_spy = stand_in(HANG, command, pid=bad.pid)
    result = cli("record", "-m", "spin.py", "-d", 0.5, "-o", folder, *only_py_spy(py_spy), expect=3)
    report = Path(result.stdout.strip())
    assert read_facts(report, good.pid)["samples"] > 0
    assert read_facts(report, bad.pid)["outcome"] == "py-spy-hung"
    assert f"Process {bad.pid}: py-spy did not finish" in result.stderr
    assert bad.poll() is None


def test_py_spy_hangs_on_a_command(stand_in, folder):
    command = (PYTHON, "-c", "import time; time.sleep(1)")
    result = cli("record", *only_py_spy(stand_in(HANG)), "-o", folder, "--", *command, expect=1)
    assert "py-spy did not finish" in result.stderr


def test_a_killed_recording_loses_at_most_two_seconds(start, spawn, folder):
    recording = Recording(spawn, "--pid", start("spin.py").pid, output=folder)
    recording.wait_for("work")
    time.sleep(5)
    recording.process.kill()
    assert analyze(*folder.iterdir(), expect=3)["processes"][0]["seconds"] > 3


def test_segments_can_be_read_alone(spawn):
    with Agent() as agent:
        start_probe(agent, start_python(spawn).pid, flags=STK.RUN_SEGMENTS)
        read_until(agent, lambda trace: len(trace.starts) >= 2)
        agent.stop()
        data = agent.finish()[1]

    at = 0
    while at == 0 or data[at + 4] != RECORDS.index("start"):
        at += 4 + int.from_bytes(data[at : at + 4], "little")
    first, second = Trace(data[:at]), Trace(data[at:])
    assert second.shares(lambda sample: sample.stack[-1].name) == {"nap": 1}
    assert second.starts[0]["time"] >= first.starts[0]["time"] + 4_900_000
