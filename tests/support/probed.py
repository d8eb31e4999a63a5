"""The workloads of tests/probe, and what is true of them."""

import json
import subprocess
from collections import Counter
from pathlib import Path

from support.agent import STK, Agent
from support.programs import SOURCE, wait_until
from support.trace import finish, names_of, snapshot, start_probe

WORKLOADS = SOURCE / "tests/probe/workloads"
TIMED_MODES = ["milliseconds", "iterrows", "gil", "gc", "in-step", "shared-core"]


def is_asleep(pid):
    """All its threads at one moment: none has run between two looks at them."""

    def look():
        return [
            ((each / "stat").read_text().rpartition(") ")[2][0], (each / "schedstat").read_text())
            for each in Path(f"/proc/{pid}/task").iterdir()
        ]

    try:
        first = look()
        return all(state == "S" for state, _ in first) and look() == first
    except OSError:
        return False


def wait_for_sleep(*pids):
    wait_until(lambda: all(map(is_asleep, pids)), "all threads to sleep")


def assert_stacks_are_true(pid, truth, **kwargs):
    """`truth` is what parked.py printed. Returns the threads by name."""
    threads = snapshot(pid, **kwargs).by_name
    threads.pop("report", None)
    stacks = {name: [[f.name, f.file, f.line] for f in x.stack] for name, x in threads.items()}
    assert stacks == truth
    return threads


def ask_timers(target):
    target.stdin.write(b"\n")
    target.stdin.flush()
    return Counter(json.loads(target.stdout.readline()))


def by_function(shares):
    totals = Counter()
    for key, share in shares.items():
        totals[key.split()[0]] += share
    return totals


def share_calls(trace):
    """Of each function that timed.py repeats, and of each of its states."""
    sampled = Counter()
    for (_, sample), weight in trace.weights.items():
        if "repeat" in (names := names_of(sample.stack)):
            called = [*names, "repeat"][names.index("repeat") + 1]
            sampled[f"{called} {sample.state}"] += weight
    sampled = Counter({key: weight / sampled.total() for key, weight in sampled.items()})
    return sampled + by_function(sampled)


def find_errors(workload, mode, seconds, rate):
    """In points, for each function and for each of its states."""
    target = workload("timed.py", mode, parks=False, stdin=subprocess.PIPE)
    with Agent() as agent:
        start_probe(agent, target.pid, seconds, rate=rate)
        assert agent.read().kind == STK.REPLY_STARTED
        ask_timers(target)
        trace = finish(agent)
        timed = ask_timers(target)

    truth = Counter({key: value / timed.total() for key, value in timed.items()})
    truth, sampled = truth + by_function(truth), share_calls(trace)
    errors = {key: round(100 * (sampled[key] - truth[key]), 1) for key in sorted(truth | sampled)}
    print(mode, "is off by at most", max(errors.items(), key=lambda each: abs(each[1])))
    return errors
