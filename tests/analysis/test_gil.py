"""Threads that take turns, at moments that a real recording catches only now and then."""

import json

import pytest
from support.findings import analyze, problems
from support.folders import dump, put, speedscope

PID = 500
STACK = "run@/usr/lib/python3.11/threading.py:975;score@/srv/app/rank.py:7"
RUNS, LOCK, SLEEP = None, "futex_wait_queue", "hrtimer_nanosleep"
# Of each thread in one second, as measured with and without a free core.
QUIET = {"cpu_seconds": 0.31, "runqueue_seconds": 0.04, "voluntary_switches": 230}
CROWDED = {"cpu_seconds": 0.12, "runqueue_seconds": 0.35, "voluntary_switches": 135}


def finds_gil(folder, clocks, held, waits):
    """`held` is what the dumps at the start and the end say of the GIL; None is no dump."""
    tids = range(PID + 1, PID + 1 + len(waits))
    record = speedscope({(tid, f"worker-{tid}"): {STACK: 100} for tid in tids})
    put(folder / f"raw/pid-{PID}.speedscope.json", record)
    threads = [clocks | {"tid": tid, "wchan": wait} for tid, wait in zip(tids, waits, strict=True)]
    facts = {"pid": PID, "mode": "wall", "seconds": 1, "rate": 100, "threads": threads}
    put(folder / f"facts/pid-{PID}.json", facts)
    for suffix, owns_gil in zip([".start.json", ".json"], held, strict=True):
        if owns_gil is not None:
            [thread] = json.loads(dump(PID, STACK))
            put(folder / f"dump/pid-{PID}{suffix}", [thread | {"owns_gil": owns_gil}])
    found = problems(analyze(folder))
    assert found in ([], [("gil", [PID], "score")])
    return bool(found)


@pytest.mark.parametrize("clocks", [QUIET, CROWDED])
@pytest.mark.parametrize("held", [(True, True), (False, True), (True, False), (None, True)])
def test_a_dump_may_catch_the_gil_changing_hands(folder, clocks, held):
    assert finds_gil(folder, clocks, held, [RUNS, RUNS, LOCK])


@pytest.mark.parametrize("held", [(None, None), (None, False)])
def test_clocks_are_enough_only_beside_a_free_core(folder, held):
    assert finds_gil(folder / "quiet", QUIET, held, [RUNS, LOCK, LOCK])
    assert not finds_gil(folder / "crowded", CROWDED, held, [RUNS, LOCK, LOCK])


def test_two_dumps_are_enough_when_the_kernel_says_nothing(folder):
    assert finds_gil(folder / "both", CROWDED, (True, True), [RUNS] * 3)
    assert not finds_gil(folder / "one", CROWDED, (False, True), [RUNS] * 3)


@pytest.mark.parametrize("held", [(True, True), (False, True)])
def test_threads_that_poll_do_not_contend(folder, held):
    assert not finds_gil(folder, CROWDED, held, [RUNS, SLEEP, SLEEP])


@pytest.mark.parametrize("clocks", [QUIET, CROWDED])
def test_native_code_behind_a_lock_is_not_the_gil(folder, clocks):
    assert not finds_gil(folder, clocks, (False, False), [RUNS, LOCK, LOCK])
