"""Requests that the agent refuses, and how it keeps py-spy in hand."""

import json
import os
import signal
import struct

import pytest
from support.agent import STK, Agent, frame, start_time
from support.programs import wait_until
from support.reports import process_state
from support.targets import running, start_python, write_script


@pytest.fixture
def target(spawn):
    return start_python(spawn).pid


def with_stand_in(folder, code):
    return Agent(
        "--py-spy", write_script(folder / "py-spy", f'[ "$1" = --version ] && exit\n{code}')
    )


@pytest.mark.parametrize(
    "data",
    [
        frame(0, 1),
        frame(99, 1),
        frame(STK.REQUEST_HELLO, 1, b"x"),
        frame(STK.REQUEST_RECORD, 1, bytes(STK.N_RUN_VALUES * 8 - 1)),
        frame(STK.REQUEST_RECORD, 1, bytes(STK.MAX_REQUEST + 8)),
        struct.pack("<IBI", 2**32 - 1, STK.REQUEST_LIST, 1),
        b"record --pid 1\n",
    ],
)
def test_malformed_request_ends_the_agent(data):
    with Agent() as agent:
        agent.write(data)
        assert agent.read().refusal == STK.REFUSED_MALFORMED
        assert agent.process.wait(60) == 1


def test_values_out_of_range(target):
    good = {"pid": target, "started": start_time(target)}
    with Agent() as agent:
        for wrong in (
            {"pid": 0},
            {"pid": 2**32 + target},
            {"pid": 2**64 - 1},
            {"rate": 0},
            {"rate": STK.MAX_RATE + 1},
            {"duration": STK.MAX_DURATION_MS + 1},
            {"patience": 0},
            {"patience": STK.MAX_PATIENCE_MS + 1},
            {"flags": STK.RUN_NATIVE},
            {"flags": STK.RUN_LOCALS},
            {"flags": 1 << 40},
        ):
            agent.record(**good | wrong)
            assert agent.read().refusal == STK.REFUSED_RANGE, wrong
        agent.dump(target, flags=STK.RUN_SVG)
        assert agent.read().refusal == STK.REFUSED_RANGE


def test_reused_or_missing_pid(target):
    with Agent() as agent:
        agent.record(target, started=start_time(target) - 1)
        assert agent.read().refusal == STK.REFUSED_GONE
        agent.record(STK.MAX_PID, started=1)
        assert agent.read().refusal == STK.REFUSED_GONE


def test_record_ends_at_its_deadline_with_thread_facts(target):
    with Agent() as agent:
        agent.record(target, duration=700)
        replies = agent.read_until(STK.REPLY_DONE)
    threads = [reply for reply in replies if reply.kind == STK.REPLY_THREAD]
    profile = json.loads(b"".join(reply.get(STK.TAG_DATA) or b"" for reply in replies))

    assert [(t.pid, t.get(STK.TAG_AFTER)) for t in threads] == [(target, None), (target, b"")]
    assert replies[1].kind == STK.REPLY_STARTED
    assert replies[-1].number(STK.TAG_SAMPLED) >= 700_000
    assert "nap" in [each["name"] for each in profile["shared"]["frames"]]


def test_py_spy_that_ignores_the_interrupt_is_killed_with_its_children(target, folder):
    with with_stand_in(folder, "trap '' INT; echo Sampling; echo part >$9; sleep 600") as agent:
        agent.record(target, patience=1000)
        agent.read_until(STK.REPLY_STARTED)
        wait_until(lambda: running("sleep"), "its child")
        agent.stop()
        done, data = agent.finish()
        wait_until(lambda: not running("sleep"), "its child to end")
    assert done.get(STK.TAG_KILLED) is not None and data == b"part\n"
    assert done.number(STK.TAG_WAIT_STATUS) == signal.SIGKILL


def test_py_spy_that_never_attaches(target, folder):
    with with_stand_in(folder, "exec sleep 600") as agent:
        agent.dump(target, patience=100)
        assert agent.finish()[0].get(STK.TAG_KILLED) is not None


def test_last_status_line_survives_a_flood(target, folder):
    with with_stand_in(folder, "yes behind in sampling | head -n 50000; echo Samples: 7") as agent:
        agent.record(target)
        assert agent.finish()[0].get(STK.TAG_STDOUT).endswith(b"Samples: 7\n")


def test_stopped_py_spy_does_not_leave_the_target_frozen(target):
    with Agent() as agent:
        agent.record(target, flags=STK.RUN_BLOCKING | STK.RUN_IDLE, rate=5000)
        agent.read_until(STK.REPLY_STARTED)
        os.kill(*running("py-spy"), signal.SIGSTOP)
        agent.stop()
        assert agent.finish()[0].get(STK.TAG_KILLED) is None
    wait_until(lambda: process_state(target) == "S", "the target to run")


@pytest.mark.parametrize("stopped", [False, True])
def test_100_starts_and_stops_leave_everything_as_it_was(target, stopped):
    if stopped:
        os.kill(target, signal.SIGSTOP)
    with Agent() as agent:
        descriptors = os.listdir(f"/proc/{agent.process.pid}/fd")
        for turn in range(100):
            agent.record(target, flags=STK.RUN_IDLE | (0 if stopped else STK.RUN_BLOCKING))
            if turn % 4 == 0:
                agent.read_until(STK.REPLY_STARTED)
            agent.stop()
            assert agent.finish()[0].get(STK.TAG_KILLED) is None
        wait_until(lambda: os.listdir(f"/proc/{agent.process.pid}/fd") == descriptors, "cleanup")
    wait_until(lambda: process_state(target) == "ST"[stopped], "the target's own state")
    os.kill(target, signal.SIGCONT)


@pytest.mark.parametrize("how", ["kill", "close"])
def test_py_spy_ends_with_the_agent(target, how):
    with Agent() as agent:
        agent.record(target, flags=STK.RUN_BLOCKING | STK.RUN_IDLE, rate=5000)
        agent.read_until(STK.REPLY_STARTED)
        if how == "kill":
            agent.process.kill()
    wait_until(lambda: not running("py-spy"), "py-spy to end")
    wait_until(lambda: process_state(target) == "S", "the target to run")
