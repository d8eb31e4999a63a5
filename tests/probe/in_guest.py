"""Run by test_machines.py in a virtual machine, since they change the kernel's settings."""

import subprocess
from pathlib import Path

import pytest
from support import trace as probe
from support.programs import PYTHON, record
from support.targets import start_python

SCOPE = Path("/proc/sys/kernel/yama/ptrace_scope")
GROUPS = Path("/sys/fs/cgroup")


@pytest.fixture(autouse=True)
def only_in_the_guest():
    assert Path("/proc/sys/kernel/hostname").read_text() == "guest\n"
    SCOPE.write_text("1")


def test_scope_1_keeps_out_all_but_root(spawn):
    target = start_python(spawn, user="bob")
    assert probe.dump(target.pid, user="bob").exit == "denied"
    assert probe.snapshot(target.pid).by_name["MainThread"].syscall == "clock_nanosleep"


def test_scope_1_allows_a_command(folder):
    code = "import time\ndef nap(): time.sleep(6)\nnap()"
    options = ["--sampler", "probe", "--rate", 10, "--", PYTHON, "-c", code]
    (path,) = record(*options, output=folder, user="bob").glob("probe/*.trace")
    trace = probe.Trace(path.read_bytes().partition(b"\n")[2])
    seen = trace.shares(lambda each: (*probe.names_of(each.stack), each.syscall))
    assert seen["<module>", "nap", "clock_nanosleep"] > 0.5


def test_limits_and_throttling_of_a_group_above(spawn):
    subprocess.run(["mount", "-t", "cgroup2", "none", GROUPS], check=True)
    (GROUPS / "cgroup.subtree_control").write_text("+cpu +memory")
    (GROUPS / "job/step").mkdir(parents=True)
    target = start_python(spawn, "print(flush=True)\nwhile True: kept = b'.' * 9_000_000")
    (GROUPS / "job/cpu.max").write_text("25000 100000")
    (GROUPS / "job/memory.max").write_text(str(512 << 20))
    (GROUPS / "job/step/cgroup.procs").write_text(str(target.pid))
    trace = probe.record(target.pid, 6, rate=20)

    assert (trace.starts[0]["cpu-quota"], trace.starts[0]["memory-limit"]) == (250, 512 << 20)
    assert trace.counters[-1]["throttled"] - trace.counters[0]["throttled"] > 2_000_000
    assert max(each["group-memory"] for each in trace.counters) > 4_000_000
    assert trace.shares(lambda each: each.state)["queued"] > 0.5
