"""Each state is seen where it belongs. test_accuracy.py measures how exact its share is."""

import subprocess

import pytest
from support.probed import share_calls
from support.programs import conda_python
from support.targets import start_python
from support.trace import record_until

BUSY = "running queued"


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("milliseconds", {"compute": BUSY, "ask": "waiting", "nap": "waiting"}),
        ("gil", {"compute": "gil", "compute_long": "gil"}),
        ("gc", {"allocate": "gc", "compute_long": BUSY}),
        ("shared-core", {"compute_long": "queued", "nap_long": "waiting"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_functions_are_in_their_states(workload, mode, expected):
    def is_right(shares, name, states):
        """On a busy machine, each of them mostly waits for a core."""
        share = sum(shares[f"{name} {state}"] for state in states.split())
        return share > 0.25 * (shares[name] - shares[f"{name} queued"])

    def are_right(trace):
        shares = share_calls(trace)
        return trace.looks >= 300 and all(is_right(shares, *each) for each in expected.items())

    target = workload("timed.py", mode, parks=False, stdin=subprocess.PIPE)
    shares = share_calls(record_until(target.pid, are_right, rate=400))
    for name in {"compute", "compute_long", "allocate"} & expected.keys():
        assert shares[f"{name} waiting"] < 0.5 * shares[name], shares


def test_a_collection_halts_free_threads(spawn):
    code = """import gc, threading, time
def spin():
    while True: pass
heap = [[] for _ in range(1_000_000)]
threading.Thread(target=spin, name="spinner").start()
threading.Thread(target=threading.Event().wait, name="idle").start()
print(flush=True)
while True: time.sleep(0.04); gc.collect()"""

    def is_right(trace):
        if trace.looks < 50:
            return False
        spinner, idle = (
            trace.shares(lambda x: x.state, trace.tid_of(name)) for name in ("spinner", "idle")
        )
        return spinner["gc"] > spinner["waiting"] and idle["waiting"] > 0.9

    assert (
        record_until(start_python(spawn, code, conda_python("3.14t")).pid, is_right).exit == "done"
    )
