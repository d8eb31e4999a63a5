"""What watching costs. Run it on an optimised build."""

import os
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from support.programs import BUILD, PYTHON, wait_until
from support.targets import running
from support.watching import Watch

# Steps of about 60 ms, 25 frames deep, beside two parked threads. Each prints its time.
RANK = """
import threading, time

def layer(depth):
    return layer(depth - 1) if depth else sum(range(100_000))

def step():
    layer(24)
    time.sleep(0.03)
    layer(12)
    time.sleep(0.03)

for _ in range(2):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
while True:
    step()
    print(time.monotonic(), flush=True)
"""
SECONDS = float(os.environ.get("STAKEOUT_WATCH_SECONDS", 60))
LONG_SECONDS = float(os.environ.get("STAKEOUT_LONG_WATCH_SECONDS", 1800))


@pytest.fixture
def watch(spawn, folder):
    """With a job of 8 ranks."""
    watch = Watch(spawn, folder)
    (folder / "rank.py").write_text(RANK)
    for rank in range(8):
        env = {"RANK": str(rank), "WORLD_SIZE": "8", "MASTER_PORT": "29500"}
        with open(folder / f"steps-{rank}", "w") as steps:
            spawn(PYTHON, folder / "rank.py", env=env, stdout=steps)
    wait_until(lambda: watch.read("steps-7"), "the ranks")
    return watch


def start(watch, *options):
    watch.start("--match", "rank.py", *options)
    wait_until(lambda: len(running("stakeout-probe")) == 8, "the probes")
    time.sleep(2)
    return [watch.child.pid, *running("stakeout-agent"), *running("stakeout-probe")]


def get_cpu_seconds(pid):
    return time.clock_gettime((~pid << 3) | 2)


def time_steps(watch, seconds):
    begin = time.monotonic()
    time.sleep(seconds)
    times = [list(map(float, watch.read(f"steps-{rank}").split())) for rank in range(8)]
    kept = [[each for each in rank if each > begin] for rank in times]
    return statistics.mean((rank[-1] - rank[0]) / (len(rank) - 1) for rank in kept)


def measure_speed(watch, pids):
    """Short rounds with Stakeout stopped and running, since the machine's own speed drifts."""
    steps = []
    for number in [signal.SIGSTOP, signal.SIGCONT] * int(SECONDS):
        for pid in pids:
            os.kill(pid, number)
        steps.append(time_steps(watch, 0.5))
    return statistics.median(
        alone / watched for alone, watched in zip(steps[::2], steps[1::2], strict=True)
    )


def test_eight_ranks(watch):
    pids = start(watch)
    before = list(map(get_cpu_seconds, pids))
    time.sleep(SECONDS)
    cores = [
        (get_cpu_seconds(pid) - then) / SECONDS for pid, then in zip(pids, before, strict=True)
    ]
    speed = measure_speed(watch, pids)
    print(f"{sum(cores):.2%} of a core: watch {cores[0]:.2%}, probes {sum(cores[-8:]):.2%}")
    print(f"the ranks keep {speed:.1%} of their speed")
    assert watch.finish() == []
    assert sum(cores) < 0.02 and speed >= 0.99


def measure(pids):
    pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
    return pages * os.sysconf("SC_PAGE_SIZE"), sum(len(os.listdir(f"/proc/{p}/fd")) for p in pids)


def test_memory_and_descriptors_are_flat(watch):
    pids = start(watch, "--history", LONG_SECONDS / 10)
    time.sleep(LONG_SECONDS / 4)
    early = min(measure(pids) for _ in range(5))
    time.sleep(LONG_SECONDS * 3 / 4)
    late = min(measure(pids) for _ in range(5))
    print(
        f"{early[0] / 1e6:.1f} MB, then {late[0] / 1e6:.1f}; {early[1]} descriptors, then {late[1]}"
    )
    assert watch.finish() == []
    assert late[0] <= 1.05 * early[0] and late[1] <= early[1] + 2


def test_a_replay_of_256_ranks_keeps_up(watch):
    start(watch)
    time.sleep(SECONDS / 2)
    watch.finish(signal.SIGTERM)
    trace = next(watch.paths()[0].glob("probe/*.trace"))
    child = subprocess.Popen([BUILD / "tests/record/replay-watch", trace, "256"], stdout=-1)
    seconds, episodes = map(float, child.stdout.read().split())
    usage = os.wait4(child.pid, 0)[2]
    share = (usage.ru_utime + usage.ru_stime) / seconds
    print(f"256 ranks take {share:.1%} of a core, and {usage.ru_maxrss / 1000:.0f} MB")
    assert share < 1 and episodes == 0
