"""Each function's share, and its split by state, against the program's own timers."""

import json
import os
import subprocess
from collections import Counter

import pytest
from support.agent import STK, Agent
from support.trace import finish, names_of, start_probe


def ask(target):
    target.stdin.write(b"\n")
    target.stdin.flush()
    return Counter(json.loads(target.stdout.readline()))


def by_function(shares):
    totals = Counter()
    for key, share in shares.items():
        totals[key.split()[0]] += share
    return totals


def find_errors(workload, mode, seconds, rate):
    """In points, for each function and for each of its states."""
    target = workload("timed.py", mode, parks=False, stdin=subprocess.PIPE)
    with Agent() as agent:
        start_probe(agent, target.pid, seconds, rate=rate)
        assert agent.read().kind == STK.REPLY_STARTED
        ask(target)
        trace = finish(agent)
        timed = ask(target)

    truth = Counter({key: value / timed.total() for key, value in timed.items()})
    sampled = Counter()
    for (_, sample), weight in trace.weights.items():
        if "repeat" in (names := names_of(sample.stack)):
            called = [*names, "repeat"][names.index("repeat") + 1]
            sampled[f"{called} {sample.state}"] += weight
    sampled = Counter({key: weight / sampled.total() for key, weight in sampled.items()})
    truth, sampled = truth + by_function(truth), sampled + by_function(sampled)
    errors = {key: round(100 * (sampled[key] - truth[key]), 1) for key in sorted(truth | sampled)}
    print(mode, {key: (round(100 * truth[key]), errors[key]) for key in errors if errors[key]})
    return errors


MODES = ["milliseconds", "iterrows", "gil", "gc", "in-step", "shared-core"]


@pytest.mark.parametrize("mode", MODES)
def test_within_3_points_in_a_minute(workload, mode):
    errors = find_errors(workload, mode, float(os.environ.get("STAKEOUT_SECONDS", "60")), 100)
    assert max(map(abs, errors.values())) <= 3, errors
