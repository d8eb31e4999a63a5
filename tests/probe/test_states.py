"""A short look at what test_accuracy.py measures for a minute."""

import pytest
from support.probed import find_errors
from support.programs import conda_python
from support.targets import start_python
from support.trace import record


@pytest.mark.parametrize("mode", ["milliseconds", "gil", "gc", "shared-core"])
def test_states_are_roughly_those_of_the_timers(workload, mode):
    errors = find_errors(workload, mode, 1.5, 400)
    assert max(map(abs, errors.values())) <= 20, errors


def test_a_collection_halts_free_threads(spawn):
    code = """import gc, threading, time
def spin():
    while True: pass
heap = [[] for _ in range(1_000_000)]
threading.Thread(target=spin, name="spinner").start()
threading.Thread(target=threading.Event().wait, name="idle").start()
print(flush=True)
while True: time.sleep(0.04); gc.collect()"""
    trace = record(start_python(spawn, code, conda_python("3.14t")).pid, 1)
    spinner, idle = (trace.shares(lambda x: x.state, trace.tid_of(n)) for n in ("spinner", "idle"))
    assert spinner["gc"] > spinner["waiting"] and idle["waiting"] > 0.9
