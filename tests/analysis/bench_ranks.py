"""The time from a folder of 1,024 traces to its verdict."""

import json
import shutil
import time

from support.findings import start
from support.programs import cli_json, record

RANKS = 1024
SLOW = 700


def test_a_verdict_within_five_seconds(spawn, folder):
    pids = start(spawn, "peers.py", "barrier", "compute", 2, 1)
    targets = [word for pid in pids for word in ("--pid", pid)]
    real = record(*targets, "-d", 30, "--sampler", "probe", output=folder)

    job = folder / "job"
    for part in ("facts", "probe"):
        (job / part).mkdir(parents=True)
    shutil.copy(real / "facts/recording.json", job / "facts")
    for rank in range(RANKS):
        model, pid = pids[rank == SLOW], 10_000 + rank
        facts = json.loads((real / f"facts/pid-{model}.json").read_text())
        facts |= {"pid": pid, "role": "rank", "rank": rank, "world_size": RANKS}
        (job / f"facts/pid-{pid}.json").write_text(json.dumps(facts))
        shutil.copy(real / f"probe/pid-{model}.trace", job / f"probe/pid-{pid}.trace")

    began = time.monotonic()
    first = cli_json("analyze", job)["findings"][0]
    seconds = time.monotonic() - began
    print(f"\n{RANKS} ranks of 30 s: {seconds:.2f} s")
    assert (first["kind"], first["ranks"]) == ("straggler", [SLOW])
    assert seconds < 5
