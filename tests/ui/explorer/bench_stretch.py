"""A trace of 10 minutes and 64 ranks at 100 Hz, in which every sample differs from the last."""

import random
import statistics
import subprocess

from support.folders import put
from support.programs import BUILD
from support.trace import STATES, encode

RANKS, SECONDS, RATE = 64, 600, 100
LEAVES, DEPTH = 300, 20
REDRAW_MS, STALL_MS = 100, 50


def make_trace():
    records = [("start", 0, 0, RATE, 311), ("text", "/srv/app/train.py")]
    for i in range(1, DEPTH + LEAVES + 1):
        records += [("text", f"function_{i}"), ("function", i + 1, i + 1, 1, 10 * i, 0)]
        records += [("stack", i - 1 if i <= DEPTH else 1 + i % DEPTH, i, 10 * i + 1)]
    for leaf in range(DEPTH + 1, DEPTH + LEAVES + 1):
        for state in ("running", "queued"):
            records += [("sample", leaf, STATES.index(state), 0, 0, 0, 0)]
    draw = random.Random(1)
    samples = (
        2 * draw.randrange(LEAVES) + 1 + (draw.random() < 0.1) for _ in range(SECONDS * RATE)
    )
    return encode(*records, ("thread", 1, 0, 1), *(("tick", 0, 1, 1, each) for each in samples))


def test_opening_and_selecting(folder):
    trace = make_trace()
    for rank in range(RANKS):
        pid = 1000 + rank
        facts = {"pid": pid, "ppid": 1, "role": "rank", "rank": rank, "mode": "wall", "offset": 0}
        put(folder / f"probe/pid-{pid}.trace", trace)
        put(folder / f"facts/pid-{pid}.json", facts | {"seconds": SECONDS})
    program = BUILD / "tests/ui/explorer/ui-explorer-bench-stretch"
    output = subprocess.check_output(["tests/display.sh", program, folder], text=True)
    rows = (line.split() for line in output.splitlines() if not line.startswith("#"))
    times = {name: list(map(float, figures)) for name, *figures in rows}

    (stall,) = times.pop("stall")
    print(f"\nopening: longest stall {stall:.0f} ms (target {STALL_MS} ms)")
    for view, each in times.items():
        print(
            f"a stretch in {view}: {statistics.median(each):.0f} ms, and at most {max(each):.0f} ms"
            f" (target {REDRAW_MS} ms)"
        )
    assert stall < STALL_MS and max(map(max, times.values())) <= REDRAW_MS
