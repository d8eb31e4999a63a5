"""What listing and recording cost, each as a ratio in one run."""

import os
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from support.programs import CLI, PY_SPY, cpu_seconds
from support.reports import OpenRecording, read_facts


def speed(counter, seconds=0.4):
    """Iterations a second of the workload threads.py, less the time that it waits for a core."""

    def ask():
        counter.stdin.write(b"\n")
        counter.stdin.flush()
        count = int(counter.stdout.readline())
        threads = Path(f"/proc/{counter.pid}/task").glob("*/schedstat")
        _, waited, _ = max(list(map(int, thread.read_text().split())) for thread in threads)
        return count, time.monotonic() - waited / 1e9

    first, start = ask()
    time.sleep(seconds)
    last, end = ask()
    return (last - first) / (end - start)


def test_speed_of_a_process_with_50_threads(start, spawn, folder):
    counter = start("threads.py", 49, "busy", stdin=subprocess.PIPE)
    ratios = []
    # A shared core's speed drifts by more than the target allows, so the rounds are short and many.
    for _ in range(75):
        before = speed(counter)
        recording = OpenRecording(spawn, "--pid", counter.pid, output=folder)
        recorded = speed(counter)
        recording.process.send_signal(signal.SIGINT)
        report = recording.finish()
        ratios.append(recorded / statistics.mean([before, speed(counter)]))
    rate = read_facts(report, counter.pid)["rate"]

    alone = speed(counter, seconds=5)
    py_spy = spawn(PY_SPY, "record", "-p", counter.pid, "-o", os.devnull, stdout=subprocess.PIPE)
    py_spy.stdout.readline()
    plain = speed(counter, seconds=5) / alone
    kept = statistics.median(ratios)
    print(f"\n50 threads keep {kept:.0%} of their speed at {rate} Hz (target 95%);", end=" ")
    print(f"under py-spy's defaults {plain:.0%}")
    assert kept >= 0.95


def wall_seconds(*argv):
    start = time.monotonic()
    subprocess.run(argv, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - start


def test_list_among_2000_processes(start, spawn):
    script = "for i in $(seq 1900); do sleep 600 & done; echo; wait"
    spawn("sh", "-c", script, stdout=subprocess.PIPE).stdout.readline()
    start(
        "import os, time\nall(os.fork() for _ in range(99)) and print(flush=True)\ntime.sleep(600)"
    )
    pairs = [(wall_seconds(CLI, "list"), wall_seconds("ps", "aux")) for _ in range(15)]
    ours, theirs = map(min, zip(*pairs, strict=True))
    print(f"\nlist of 2,000 processes, 100 of them Python: {ours / theirs:.2f}x the time", end=" ")
    print(f"of ps aux ({ours * 1000:.0f} ms against {theirs * 1000:.0f} ms; target 2x)")
    assert ours <= 2 * theirs


@pytest.mark.parametrize("options", [(), ("--sampler", "py-spy")], ids=["both", "py-spy"])
def test_record_of_8_processes(start, spawn, folder, options):
    for _ in range(8):
        start("threads.py", 2, stdin=subprocess.PIPE)
    recording = OpenRecording(spawn, "--match", "threads.py", *options, output=folder, count=8)
    pid = recording.process.pid
    (agent,) = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    time.sleep(30)

    children = [path.read_text() for path in Path(f"/proc/{agent}/task").glob("*/children")]
    in_samplers = sum(map(cpu_seconds, " ".join(children).split()))
    in_agent = cpu_seconds(agent)
    stopped = time.monotonic()
    recording.process.send_signal(signal.SIGINT)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    delay = time.monotonic() - stopped
    share = (cpu_seconds(pid) + in_agent) / in_samplers
    recording.finish()
    print(f"\nrecord of 8 processes for 30 s: report on disk {delay:.2f} s after the", end=" ")
    print(f"last sample (target 1 s); own CPU {share:.1%} of the samplers' (target 10%)")
    assert delay <= 1 and share <= 0.1
