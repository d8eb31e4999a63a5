"""`diff` and `check` against a job's own timer."""

import signal
import subprocess

from support.findings import WORKLOADS
from support.programs import PYTHON, cli_json, record

SECONDS = 4
# Milliseconds of waiting, computing and waiting again in a step, before and after.
PAIRS = [
    ((135, 50, 75), (0, 50, 75)),
    ((40, 100, 40), (40, 20, 40)),
    ((200, 30, 100), (100, 30, 100)),
    ((20, 20, 20), (20, 60, 20)),
    ((300, 100, 100), (0, 25, 25)),
]
USUAL, SLOWER = (40, 20, 40), (48, 24, 48)


def time_job(spawn, folder, milliseconds):
    """A recording, and the mean step meanwhile."""
    job = spawn(PYTHON, WORKLOADS / "loops.py", "steps", *milliseconds, stdout=subprocess.PIPE)
    job.stdout.readline()
    report = record("--pid", job.pid, "-d", SECONDS, output=folder)
    job.send_signal(signal.SIGUSR1)
    seconds = float(job.stdout.readline())
    job.kill()
    return report, seconds


def test_the_speedup_is_within_a_tenth(spawn, folder):
    errors = []
    for pair in PAIRS:
        (before, first), (after, second) = (time_job(spawn, folder, each) for each in pair)
        speedup = cli_json("diff", before, after)["speedup"]
        errors.append(speedup / (first / second) - 1)
        print(f"\ntimer {first / second:.2f}x, diff {speedup:.2f}x ({errors[-1]:+.1%})")
    assert max(map(abs, errors)) <= 0.1


def test_check_fails_only_the_slower(spawn, folder):
    usual = [time_job(spawn, folder, USUAL)[0] for _ in range(5)]
    slower = [time_job(spawn, folder, SLOWER)[0] for _ in range(2)]

    def count_passes(pairs):
        return sum(cli_json("check", *pair, expect=None)["passed"] for pair in pairs)

    same = count_passes((a, b) for a in usual for b in usual if a != b)
    missed = count_passes((a, b) for a in usual for b in slower)
    print(f"\nunchanged: {same} of 20 pass; 20% slower: {10 - missed} of 10 fail")
    assert (same, missed) == (20, 0)
