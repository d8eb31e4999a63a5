"""The workloads of tests/probe, and what is true of them."""

from pathlib import Path

from support.programs import SOURCE
from support.trace import snapshot

WORKLOADS = SOURCE / "tests/probe/workloads"


def is_asleep(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/stat")
    try:
        return all(each.read_text().rpartition(") ")[2][0] == "S" for each in threads)
    except OSError:
        return False


def assert_stacks_are_true(pid, truth, **kwargs):
    """`truth` is what parked.py printed. Returns the threads by name."""
    threads = snapshot(pid, **kwargs).by_name
    threads.pop("report", None)
    stacks = {name: [[f.name, f.file, f.line] for f in x.stack] for name, x in threads.items()}
    assert stacks == truth
    return threads
