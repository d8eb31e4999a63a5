"""Writes report folders of jobs that never ran: ranks in lock step, sampled at random moments."""

import bisect
import json
import random
from dataclasses import dataclass, field

PACKAGES = "/opt/env/lib/python3.12/site-packages/"
STANDARD = "/opt/env/lib/python3.12/"
RATE = 100


def own(name, line):
    return (name, "/srv/job/solve.py", line)


LOOP = (own("<module>", 90), own("run", 80))
LOADER = tuple(
    (name, PACKAGES + "torch/utils/data/dataloader.py", 600)
    for name in ("__next__", "_try_get_data")
)
LOADER_WAIT = (
    *LOADER,
    ("get", STANDARD + "multiprocessing/queues.py", 113),
    ("select", STANDARD + "selectors.py", 415),
)
BACKWARD = (("backward", PACKAGES + "torch/_tensor.py", 623),)

# How ranks wait for each other: the frames, and whether the wait uses the CPU.
LINKS = {
    "ddp": (BACKWARD, False),
    "nccl": ((("synchronize", PACKAGES + "torch/cuda/__init__.py", 790),), True),
    "gloo": ((("all_reduce", PACKAGES + "torch/distributed/distributed_c10d.py", 2050),), False),
    "barrier": (tuple((name, STANDARD + "threading.py", 700) for name in ("wait", "_wait")), False),
    "pipe": ((("recv", STANDARD + "multiprocessing/connection.py", 250),), False),
    "socket": ((), False),
    "mpi": ((), True),
}

# What a faulty rank does: the finding's kind and function, the stacks, and whether it uses the CPU.
FAULTS = {
    "compute": ("straggler", "resample", [(own("resample", n),) for n in (11, 12, 13)], True),
    "uneven": ("straggler", "assemble", [(own("assemble", n),) for n in (21, 22, 23)], True),
    "library": (
        "straggler",
        "invert",
        [(own("invert", 15), ("inv", PACKAGES + "numpy/linalg/linalg.py", 560))],
        True,
    ),
    "sleep": ("straggler", "back_off", [(own("back_off", 17),)], False),
    "network": (
        "straggler",
        "pull_shard",
        [(own("pull_shard", 19), ("readinto", STANDARD + "socket.py", 706))],
        False,
    ),
    "loader": ("loader-stall", None, [LOADER_WAIT], False),
    "hang": ("hang", "mount_store", [(own("mount_store", 31),)], False),
}
LOGGING = [(own("log_metrics", 35),)]


@dataclass
class Job:
    link: str = "gloo"
    size: int = 4
    fault: str | None = None
    culprits: tuple = (2,)
    cost: float = 0.5  # the share of each step that the fault takes
    samples: int = 500
    logging: float = 0.0  # the same for rank 0's logging
    hosts: int = 1
    seed: int = 0
    facts: dict = field(default_factory=dict)  # by rank: members that replace the usual ones

    def pid(self, rank):
        return 1000 + rank

    def plan_step(self, rank, speed, rng):
        """A rank's work in a step that should take 1: its stacks, length and CPU use."""
        work = [
            (FAULTS["uneven"][2], 0.45, True),
            ([(own("project", 41), ("dot", PACKAGES + "numpy/core/numeric.py", 70))], 0.2, True),
            ([(own("update", n),) for n in (51, 52)], 0.1, True),
            (
                [(own("combine", 61), *BACKWARD)] if self.link == "ddp" else [(own("pack", 55),)],
                0.2,
                True,
            ),
        ]
        if rank == 0:
            work.append((LOGGING, self.logging, False))
        if self.fault and rank in self.culprits:
            length = 1e9 if self.fault == "hang" else self.cost / (1 - self.cost)
            work.append((FAULTS[self.fault][2], length, FAULTS[self.fault][3]))
        return [
            (stacks, length * speed * rng.lognormvariate(0, 0.1), cpu)
            for stacks, length, cpu in work
        ]

    def run(self, rng):
        """For each rank, the end, stacks and CPU use of everything that it does."""
        steps = rng.uniform(15, 60)
        speeds = [rng.gauss(1, 0.015) for _ in range(self.size)]
        frames, spins = LINKS[self.link]
        lines = [[] for _ in range(self.size)]
        now = 0
        while now < steps + 5:
            ends = []
            for rank, line in enumerate(lines):
                end = now
                for stacks, length, cpu in self.plan_step(rank, speeds[rank], rng):
                    end += length
                    line.append((end, stacks, cpu))
                ends.append(end)
            now = max(ends) + 0.05
            for line in lines:
                line.append((now, [(own("combine", 61), *frames)], spins))
        return lines, steps

    def write(self, folder):
        rng = random.Random(self.seed)
        lines, steps = self.run(rng)
        for rank, line in enumerate(lines):
            ends = [end for end, _, _ in line]
            moments = sorted(rng.uniform(5, 5 + steps) for _ in range(self.samples))
            stacks = [LOOP + rng.choice(line[bisect.bisect(ends, t)][1]) for t in moments]
            busy = sum(line[bisect.bisect(ends, 5 + steps * n / 997)][2] for n in range(997)) / 997
            seconds = self.samples / RATE
            thread = {"tid": self.pid(rank), "cpu_seconds": busy * seconds, "runqueue_seconds": 0}
            facts = {"role": "rank", "rank": rank, "world_size": self.size, "threads": [thread]}
            host = f"node{rank * self.hosts // self.size}" if self.hosts > 1 else None
            write_process(folder, self.pid(rank), stacks, facts | self.facts.get(rank, {}), host)
        return folder


def write_process(folder, pid, stacks, facts, host=None):
    """One process with a main thread, as py-spy and the agent would leave it."""
    frames = {}
    samples = [[frames.setdefault(frame, len(frames)) for frame in stack] for stack in stacks]
    profile = {
        "type": "sampled",
        "name": f'Thread {pid} "MainThread"',
        "unit": "seconds",
        "startValue": 0,
        "endValue": len(stacks) / RATE,
        "samples": samples,
        "weights": [1 / RATE] * len(stacks),
    }
    record = {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "profiles": [profile],
        "shared": {"frames": [{"name": n, "file": f, "line": line} for n, f, line in frames]},
        "exporter": "py-spy@0.4.2",
    }
    usual = {"pid": pid, "host": host, "mode": "wall", "rate": RATE, "seconds": len(stacks) / RATE}
    for part, suffix, content in [
        ("raw", "speedscope.json", record),
        ("facts", "json", usual | facts),
    ]:
        place = folder / part / (host or "")
        place.mkdir(parents=True, exist_ok=True)
        (place / f"pid-{pid}.{suffix}").write_text(json.dumps(content))
