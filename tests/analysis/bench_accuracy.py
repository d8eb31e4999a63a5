"""How often the right process and function are named, and how often a healthy job is blamed."""

import collections
import os
import random
import shutil
import signal

from support.findings import analyze, problems, record_findings, start
from support.simulated_jobs import FAULTS, LINKS, Job

CASES = 500
REAL_CASES = 48
REAL_FAULTS = {
    "compute": ("straggler", "refine_mesh"),
    "sleep": ("straggler", "await_licence"),
    "subprocess": ("straggler", "compress_tiles"),
    "stuck": ("hang", "open_archive"),
}
REAL_STEP = 0.04


def draw_job(seed, faulty):
    rng = random.Random(seed)
    size = rng.choice([2, 3, 4, 4, 8, 8, 16, 32])
    return Job(
        link=rng.choice(list(LINKS)),
        size=size,
        fault=rng.choice(list(FAULTS)) if faulty else None,
        culprits=tuple(sorted(rng.sample(range(size), rng.choice([1, 1, 2]) if size >= 8 else 1))),
        cost=rng.choice([0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.8]),
        samples=rng.choice([200, 500, 1000, 3000]),
        logging=rng.choice([0, 0.02, 0.05]),
        seed=seed,
    )


def find_problems(job, folder):
    found = problems(analyze(job.write(folder / "job")))
    shutil.rmtree(folder / "job")
    return found


def test_faults(folder):
    results = collections.defaultdict(list)
    for seed in range(CASES):
        job = draw_job(seed, faulty=True)
        kind, function = FAULTS[job.fault][:2]
        pids = [job.pid(rank) for rank in job.culprits]
        found = find_problems(job, folder)
        right = found == [(kind, pids, function)]
        cost = 1 if job.fault == "hang" else job.cost
        results[f"cost {cost:4.0%}"].append(right)
        results["an innocent process blamed"].append(any(set(f[1]) - set(pids) for f in found))
        if cost >= 0.15:
            results["cost 15% or more"].append(right)
            results[f"cost 15% or more, {job.samples:4} samples"].append(right)
            if not right:
                print("missed:", job, found)

    for name, each in sorted(results.items()):
        print(f"{name}: {sum(each)} of {len(each)} ({sum(each) / len(each):.1%})")
    assert sum(results["cost 15% or more"]) >= 0.95 * len(results["cost 15% or more"])


def test_false_alarms(folder):
    jobs = [draw_job(seed, faulty=False) for seed in range(CASES, 2 * CASES)]
    alarms = [(job, found) for job in jobs if (found := find_problems(job, folder))]
    print(*alarms, f"false alarms: {len(alarms)} of {CASES} ({len(alarms) / CASES:.1%})", sep="\n")
    assert len(alarms) < 0.01 * CASES


def test_real_recordings(spawn, folder):
    """Every third job is healthy, with a little logging on its first peer."""
    right = collections.defaultdict(list)
    for seed in range(REAL_CASES):
        rng = random.Random(seed)
        link, size = rng.choice(["barrier", "pipe", "queue", "socket"]), rng.choice([2, 3, 4, 6])
        cost = rng.choice([0.15, 0.2, 0.3, 0.5, 0.8])
        fault, culprit = (
            (rng.choice(list(REAL_FAULTS)), rng.randrange(size)) if seed % 3 else ("log", 0)
        )

        pids = start(spawn, "peers.py", link, fault, size, culprit, REAL_STEP * cost / (1 - cost))
        found = problems(record_findings(folder, pids, seconds=rng.choice([3, 5])))
        os.killpg(os.getpgid(pids[0]), signal.SIGKILL)

        kind, function = REAL_FAULTS.get(fault, (None, None))
        expected = [(kind, [pids[culprit]], function)] if kind else []
        right["faults named" if kind else "healthy jobs left alone"].append(found == expected)
        if found != expected:
            print("missed:", link, size, fault, culprit, cost, pids, found)

    for name, each in right.items():
        print(f"real recordings, {name}: {sum(each)} of {len(each)}")
    assert all(sum(each) >= 0.9 * len(each) for each in right.values())
