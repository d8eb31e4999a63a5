"""What the probe costs, against other samplers in the same run."""

import os
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from support.agent import STK, Agent
from support.programs import PY_SPY, PYTHON, SOURCE, conda_python
from support.targets import running
from support.trace import finish, start_probe

THREADS = SOURCE / "tests/record/workloads/threads.py"
CORES = sorted(os.sched_getaffinity(0))
RATE = 100


def read_clocks(pid):
    """Seconds on a core and in the queue for one, of each thread."""
    files = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return [[int(word) / 1e9 for word in each.read_text().split()[:2]] for each in files]


def share_of_a_core(*pids, seconds=2):
    def read():
        return sum(cpu for pid in pids for cpu, _ in read_clocks(pid)), time.monotonic()

    before = read()
    time.sleep(seconds)
    after = read()
    return (after[0] - before[0]) / (after[1] - before[1])


def start_threads(spawn, idle, python=PYTHON):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    target = spawn(python, THREADS, idle, "busy", **pipes)
    target.stdout.readline()
    return target


def attach(agent, target, **kwargs):
    start_probe(agent, target.pid, **kwargs)
    assert agent.read().kind == STK.REPLY_STARTED
    (probe,) = running("stakeout-probe")
    return probe


def assert_full_rate(*traces):
    """A probe that missed ticks would look cheap."""
    looks, missed = sum(each.looks for each in traces), sum(each.missed for each in traces)
    assert {each.starts[0]["rate"] for each in traces} == {RATE}
    print(f"{RATE * looks / (looks + missed):.1f} Hz", end=" ")
    assert missed <= 0.02 * looks


def cost_of_probe(target):
    """With its agent's share. Also the trace."""
    with Agent() as agent:
        probe = attach(agent, target, rate=RATE)
        time.sleep(0.5)
        share = share_of_a_core(probe, agent.process.pid)
        agent.stop()
        trace = finish(agent)
    assert_full_rate(trace)
    return share, trace


def cost_of_tick(spawn, rate, *command):
    """At a rate that the sampler can keep up."""
    sampler = spawn(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    time.sleep(1.5)
    share = share_of_a_core(sampler.pid)
    assert sampler.poll() is None
    sampler.kill()
    return share / rate


@pytest.mark.parametrize(("peer", "least"), [("py-spy", 30), ("Austin", 1), ("Python 3.15", 1)])
def test_cost_of_a_tick(spawn, folder, peer, least):
    python = conda_python("3.15") if peer == "Python 3.15" else PYTHON
    target = start_threads(spawn, 49, python)
    output = ["-o", folder / "profile"]
    austin = Path(os.environ.get("STAKEOUT_PYTHONS", "/var/cache/stakeout-0"), "austin/bin/austin")
    run = {
        "py-spy": [25, PY_SPY, "record", "--nonblocking", "--idle", "-r", 25, *output, "-p"],
        "Austin": [RATE, austin, "--binary", "-i", "10ms", *output, "-p"],
        "Python 3.15": [
            RATE,
            python,
            "-m",
            "profiling.sampling",
            "attach",
            "-a",
            "-r",
            RATE,
            "--binary",
            *output,
        ],
    }[peer]
    pairs = [
        (cost_of_probe(target)[0] / RATE, cost_of_tick(spawn, *run, target.pid)) for _ in range(3)
    ]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(
        f"\na tick on 50 threads: {ours * 1e6:.0f} µs, 1/{theirs / ours:.1f} of {peer}'s", end=" "
    )
    print(f"{theirs * 1e6:.0f} µs (target 1/{least})")
    assert ours * least <= theirs


def test_1000_idle_threads(spawn):
    share, trace = cost_of_probe(start_threads(spawn, 1000))
    print(f"\n1,000 idle threads: {share:.1%} of a core (target 5%)")
    assert share < 0.05
    assert len(trace.snapshots[-1].by_tid) == 1002


def measure_speed(target, sampler, seconds=0.25):
    """Counts a second, less the time that it waits for a core which other work has."""

    def read():
        target.stdin.write(b"\n")
        count = int(target.stdout.readline())
        on_core = max(read_clocks(target.pid))[0]
        return count, on_core + (read_clocks(sampler)[0][0] if sampler else 0)

    before = read()
    time.sleep(seconds)
    after = read()
    return (after[0] - before[0]) / (after[1] - before[1])


@pytest.mark.parametrize(("core", "least"), [("a free", 0.99), ("the same", 0.97)])
def test_speed_that_the_target_keeps(spawn, core, least):
    os.sched_setaffinity(0, CORES[:1])
    target = start_threads(spawn, 49)
    os.sched_setaffinity(0, CORES[1:] if core == "a free" else CORES[:1])
    ratios, traces = [], []
    with Agent() as agent:
        os.sched_setaffinity(0, CORES)
        for _ in range(45):
            before = measure_speed(target, None)
            probe = attach(agent, target, rate=RATE)
            time.sleep(0.25)
            sampled = measure_speed(target, probe if core == "the same" else None)
            agent.stop()
            traces.append(finish(agent))
            ratios.append(sampled / statistics.mean([before, measure_speed(target, None)]))
    kept = statistics.median(ratios)
    print(f"\nwith the probe on {core} core, 50 threads keep {kept:.1%} (target {least:.0%})")
    assert_full_rate(*traces)
    assert kept >= least


def resident_kilobytes(pid):
    return (
        int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 1024
    )


def test_a_minute_of_50_busy_threads(workload):
    target = workload("busy.py", parks=False)
    with Agent() as agent:
        probe = attach(agent, target, seconds=60)
        sizes, size = [], 0
        while (reply := agent.read()).kind == STK.REPLY_DATA:
            size += len(reply.get(STK.TAG_DATA))
            if running("stakeout-probe"):
                sizes.append(resident_kilobytes(probe) + resident_kilobytes(agent.process.pid))
    early, late = sizes[len(sizes) // 4], sizes[-5]
    print(
        f"\na minute of 50 busy threads: {size / 1e6:.2f} MB (target 1 MB); probe and agent hold",
        end=" ",
    )
    print(f"{early} kB after 15 s and {late} kB at the end")
    assert size < 1e6 and late <= 1.1 * early
