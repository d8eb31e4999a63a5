"""The probe's confinement, whose probe root runs, and targets that hold garbage."""

import array
import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.agent import STK, Agent
from support.programs import AGENT, BUILD, PROBE, conda_python, record, wait_until
from support.reports import read_report
from support.targets import running, start_python
from support.trace import dump, finish, start_probe


@pytest.fixture
def misbehave():
    """Puts a probe in place that makes the given call."""
    subprocess.run(["mount", "--bind", BUILD / "tests/probe/misbehaving-probe", PROBE], check=True)
    yield Path("/tmp/forbidden-call").write_text
    subprocess.run(["umount", "--lazy", PROBE], check=True)


@pytest.mark.parametrize("user", [None, "alice"])
def test_a_forbidden_call_ends_the_probe(spawn, misbehave, user):
    target = start_python(spawn, user=user)
    misbehave("nothing")
    assert dump(target.pid, user=user).exit == "done"
    memory = "executable memory", "shared memory"
    for call in ("open", "ptrace", "socket", "exec", "process_vm_writev", *memory):
        misbehave(call)
        assert dump(target.pid, user=user).exit == signal.SIGSYS, call


def test_its_memory_is_limited(spawn, misbehave):
    misbehave("much memory")
    assert dump(start_python(spawn).pid).exit == "failed"


def test_it_does_not_wait_for_an_agent_that_cannot_answer(spawn, misbehave):
    misbehave("unknown request")
    trace = dump(start_python(spawn).pid)
    assert trace.exit == "failed" and "could not answer" in trace.errors


def test_one_that_hangs_as_nobody_ends_with_the_agent(spawn, misbehave):
    misbehave("sleep")
    with Agent() as agent:
        start_probe(agent, start_python(spawn).pid)
        (probe,) = wait_until(lambda: running("misbehaving-pro"), "the probe")
        status = Path(f"/proc/{probe}/status")
        wait_until(lambda: "Seccomp:\t2" in status.read_text(), "its confinement")
        agent.process.kill()
    wait_until(lambda: not running("misbehaving-pro"), "the probe to end")


def test_the_recording_goes_on_with_py_spy(spawn, misbehave, folder):
    misbehave("open")
    report = read_report(record("--pid", start_python(spawn).pid, "-d", 0.5, output=folder))
    assert (report["processes"][0]["sampler"], report["functions"][0]["name"]) == ("py-spy", "nap")


@pytest.mark.parametrize(
    ("agent_owner", "probe_owner", "runs"),
    [
        ("root", "root", True),
        ("root", "alice", False),
        ("alice", "alice", True),
        ("alice", "bob", False),
    ],
)
def test_root_runs_no_probe_that_is_weaker_than_the_agent(
    spawn, folder, agent_owner, probe_owner, runs
):
    for program, owner in ((AGENT, agent_owner), (PROBE, probe_owner)):
        shutil.chown(shutil.copy(program, folder), owner)
    alice = {"SUDO_UID": subprocess.check_output(["id", "-u", "alice"], text=True).strip()}
    with Agent(program=folder / AGENT.name, env=alice) as agent:
        described = agent.hello().programs[STK.PROGRAM_PROBE]
        agent.dump(start_python(spawn, user="bob").pid, program=STK.PROGRAM_PROBE)
        done, data = agent.finish()

    assert (done.refusal, bool(data)) == ((None, True) if runs else (STK.REFUSED_UNTRUSTED, False))
    assert described.get(STK.TAG_UNTRUSTED) == (None if runs else bytes(folder / PROBE.name))
    assert (STK.TAG_ROOT_ONLY in described) == (probe_owner == "root")


def scramble(pid, share, chance):
    """Overwrites words of its memory with others, so that most pointers still lead somewhere."""
    maps = Path(f"/proc/{pid}/maps").read_text()
    with open(f"/proc/{pid}/mem", "r+b", buffering=0) as memory:
        for start, end in re.findall(r"^(\w+)-(\w+) rw", maps, re.M):
            start, size = int(start, 16), int(end, 16) - int(start, 16)
            if size >= 8 << 20:  # the stacks of threads, and their unused heaps
                continue
            words = array.array("Q", os.pread(memory.fileno(), size, start))
            for _ in range(int(len(words) * share)):
                at = chance.randrange(len(words))
                words[at] = words[at - chance.randrange(min(len(words), 64))]
            os.pwrite(memory.fileno(), words, start)


@pytest.mark.parametrize("version", ["3.9", "3.13"])
def test_garbage_in_the_target(workload, version):
    target = workload("parked.py", python=conda_python(version))
    target.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, target.pid, os.WSTOPPED)
    for seed, share in enumerate([0.001, 0.005, 0.02]):
        scramble(target.pid, share, random.Random(seed))
        assert dump(target.pid, patience=20_000).exit in ("done", "unsupported", "not-python")
    target.kill()


def test_garbage_in_the_target_while_it_is_recorded(workload):
    target = workload("parked.py")
    with Agent() as agent:
        start_probe(agent, target.pid, patience=20_000)
        assert agent.read().kind == STK.REPLY_STARTED
        target.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, target.pid, os.WSTOPPED)
        for seed, share in enumerate([0.001, 0.005, 0.02]):
            scramble(target.pid, share, random.Random(seed))
            time.sleep(0.7)  # The probe reads all thread states anew after two seconds.
        agent.stop()
        trace = finish(agent)
    target.kill()
    assert (trace.exit, len(trace.snapshots)) == ("done", 2) and trace.ticks > 0
