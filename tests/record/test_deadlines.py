"""Cases that have to sit out a time limit."""

from pathlib import Path

import pytest
from support.programs import PYTHON, cli, only_py_spy
from support.reports import read_facts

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


def test_early_end_of_sampling_is_told(folder):
    script = f"{PYTHON} -c 'import time; time.sleep(1)'; while pgrep -x py-spy; do sleep 1; done"
    result = cli("record", "-o", folder, "--", "sh", "-c", f"{script}; sleep 2.5")
    assert "no Python process was left" in result.stderr
