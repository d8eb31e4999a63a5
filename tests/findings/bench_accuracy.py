"""How often the right process and function are named, and how often a healthy job is blamed."""

import collections
import random
import shutil

from support.findings import analyze, problems
from support.simulated_jobs import FAULTS, LINKS, Job

CASES = 600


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
