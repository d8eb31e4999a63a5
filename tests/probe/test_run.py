"""How the agent runs the probe, and what becomes of a run when its target changes."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.agent import STK, Agent
from support.probed import wait_for_sleep
from support.programs import PROBE, PYTHON, wait_until
from support.targets import ASLEEP, running, start_python
from support.trace import (
    dump,
    finish,
    names_of,
    read_until,
    record,
    record_until,
    snapshot,
    start_probe,
)


def innermost(sample):
    return sample.stack[-1].name if sample.stack else None


def wait_for_start(agent):
    assert agent.read().kind == STK.REPLY_STARTED


def test_hello_describes_it():
    with Agent() as agent:
        described = agent.hello().programs[STK.PROGRAM_PROBE]
    assert described[STK.TAG_SAMPLER_PATH] == bytes(PROBE)
    assert described[STK.TAG_SAMPLER_VERSION].startswith(b"stakeout-probe ")


@pytest.mark.parametrize("user", [None, "alice"])
def test_record_has_snapshots_around_its_ticks(spawn, user):
    target = start_python(spawn, user=user)
    wait_for_sleep(target.pid)
    trace = record(target.pid, 0.6, user=user)

    assert (trace.exit, len(trace.starts), len(trace.snapshots)) == ("done", 1, 2)
    assert trace.done.number(STK.TAG_SAMPLED) >= 600_000
    assert trace.ticks + trace.skipped >= 59
    assert trace.shares(lambda each: (innermost(each), each.state))["nap", "waiting"] > 0.9


def test_data_comes_while_it_runs_and_the_probe_is_nobody(spawn):
    target = start_python(spawn)
    with Agent() as agent:
        start_probe(agent, target.pid)
        read_until(agent, lambda trace: trace.ticks)
        (probe,) = running("stakeout-probe")
        lines = Path(f"/proc/{probe}/status").read_text().splitlines()
        status = {name: value.split() for name, _, value in (x.partition(":") for x in lines)}
        agent.stop()
        assert agent.finish()[0].number(STK.TAG_WAIT_STATUS) == 0

    assert (status["Uid"], status["Gid"], status["Groups"]) == (["65534"] * 4, ["65534"] * 4, [])
    assert int(status["CapPrm"][0], 16) == 1 << 19  # CAP_SYS_PTRACE
    assert (status["Seccomp"], status["NoNewPrivs"]) == (["2"], ["1"])


def test_it_ends_with_the_agent(spawn):
    with Agent() as agent:
        start_probe(agent, start_python(spawn).pid)
        wait_for_start(agent)
        agent.process.kill()
    wait_until(lambda: not running("stakeout-probe"), "the probe to end")


@pytest.mark.parametrize("is_told_to_stop", [True, False])
def test_a_probe_that_hangs_is_killed(spawn, is_told_to_stop):
    with Agent() as agent:
        start_probe(agent, start_python(spawn).pid, patience=1000)
        wait_for_start(agent)
        os.kill(*running("stakeout-probe"), signal.SIGSTOP)
        if is_told_to_stop:
            agent.stop()
        trace = finish(agent)
    assert (trace.exit, trace.done.get(STK.TAG_KILLED)) == (signal.SIGKILL, b"")


def test_another_users_process_is_denied(spawn):
    assert dump(start_python(spawn, user="bob").pid, user="alice").exit == "denied"


def test_what_is_not_python_is_tried_until_the_patience_ends(spawn):
    assert dump(spawn("sleep", "600").pid, patience=300).exit == "not-python"
    late = spawn("sh", "-c", 'sleep 0.3; exec "$0" -c "$1"', PYTHON, ASLEEP)
    assert record_until(late.pid, lambda trace: trace.count("nap")).exit == "done"


def test_exit_fork_and_exec(spawn):
    code = f"""import os, sys, time
def first(): print(flush=True); sys.stdin.readline(); os.fork() or os._exit(0); time.sleep(0.2)
first()
os.execv("/bin/sh", ["sh", "-c", 'exec "$0" -c "$1"', sys.executable, {ASLEEP!r}])
"""
    target = start_python(spawn, code, stdin=subprocess.PIPE)
    with Agent() as agent:
        start_probe(agent, target.pid)
        read_until(agent, lambda trace: trace.count("first"))
        target.stdin.close()
        read_until(agent, lambda trace: trace.count("nap"))
        target.kill()
        trace = finish(agent)

    assert (trace.exit, trace.done.get(STK.TAG_TARGET_EXITED)) == ("gone", b"")
    assert {"first", "nap"} <= set(trace.shares(innermost))
    assert len(trace.starts) == 2
    assert trace.starts[1]["time"] >= trace.starts[0]["time"] + 200_000


def test_a_probe_that_is_held_up_at_the_end_accounts_for_that_time(spawn):
    with Agent() as agent:
        start_probe(agent, start_python(spawn).pid)
        before = read_until(agent, lambda trace: trace.ticks).ticks
        (probe,) = running("stakeout-probe")
        os.kill(probe, signal.SIGSTOP)
        agent.stop()
        time.sleep(0.6)
        os.kill(probe, signal.SIGCONT)
        trace = finish(agent)
    assert trace.ticks + trace.skipped >= before + 59


def test_a_stopped_process(spawn):
    target = start_python(spawn)
    target.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, target.pid, os.WSTOPPED)
    main = snapshot(target.pid).by_name["MainThread"]
    assert (main.state, names_of(main.stack)) == ("stopped", ["<module>", "nap"])
