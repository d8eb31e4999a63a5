"""The probe beside py-spy: whose stacks are used, what reaches the folder, and when."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.folders import analyze
from support.probed import wait_for_sleep
from support.programs import CLI, PYTHON, cli, cli_json, conda_python, record, wait_until
from support.reports import OpenRecording, Recording, function_names, read_report
from support.targets import running

NAMESAKES = """
import time
class Encoder:
    def forward(self):
        time.sleep(0.02)
class Decoder:
    def forward(self):
        end = time.monotonic() + 0.02
        while time.monotonic() < end:
            pass
print(flush=True)
while True:
    Encoder().forward()
    Decoder().forward()
"""

ONE_QUALIFIED_NAME = """
import time
def get(): time.sleep(0.01)
def put(): time.sleep(0.03)
class Box:
    @property
    def size(self):
        get()
    @size.setter
    def size(self, value):
        put()
print(flush=True)
while True:
    Box().size = Box().size
"""

MANY_THREADS = """
import threading, time
for _ in range(60):
    threading.Thread(target=time.sleep, args=(600,), daemon=True).start()
print(flush=True)
time.sleep(600)
"""

UNLIKE_TASKS = """
import asyncio
async def main():
    event, kept = asyncio.Event(), []
    for i in range(2100):
        exec(f"async def wait_{i}(event): await event.wait()", scope := {})
        kept.append(asyncio.create_task(scope[f"wait_{i}"](event)))
    await asyncio.sleep(0)
    print(flush=True)
    await event.wait()
asyncio.run(main())
"""

RENEWED_WORKERS = """
import multiprocessing, time
def serve_one_epoch():
    time.sleep(600)
multiprocessing.Process(target=time.sleep, args=(600,), daemon=True).start()
print(flush=True)
while True:
    worker = multiprocessing.Process(target=serve_one_epoch)
    worker.start()
    worker.join()
"""

LATE_RANKS = """
import multiprocessing, os, time
def train(rank):
    os.environ["RANK"] = str(rank)
    started.wait()
    time.sleep(600)
started = multiprocessing.Barrier(3)
for rank in (1, 0):
    multiprocessing.Process(target=train, args=(rank,), daemon=True).start()
started.wait()
print(flush=True)
time.sleep(600)
"""

RANKS_WITH_FORK_SERVERS = """
import multiprocessing, os, time
def train(rank):
    os.environ["RANK"] = str(rank)
    multiprocessing.get_context("forkserver").Process(target=time.sleep, args=(600,)).start()
    os.write(1, b"\\n")
    time.sleep(600)
for rank in (0, 1):
    multiprocessing.Process(target=train, args=(rank,)).start()
time.sleep(600)
"""

ONE_BURST = """
import signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
print(flush=True)
signal.sigwait([signal.SIGUSR1])
end = time.process_time() + 0.2
while time.process_time() < end:
    pass
print(flush=True)
time.sleep(600)
"""

REUSED_PID = """
import os, signal, sys
def first(): signal.pause()
def second(): signal.pause()
def third(): signal.pause()
pid = os.fork() or first()
os.wait(), input()
while True:
    with open("/proc/sys/kernel/ns_last_pid", "w") as file:
        file.write(str(pid - 1))
    if (child := os.fork() or second()) == pid:
        break
    os.kill(child, signal.SIGKILL), os.wait()
last = os.fork() or third()
input(), os.kill(pid, signal.SIGKILL), os.kill(last, signal.SIGKILL)
"""

WARM_UP = """
import sys, time
def warm(): time.sleep(max(float(sys.argv[1]) - time.monotonic(), 0))
def run(): sys.stdin.read()
warm(), run()
"""

WAITS = """
import asyncio, socket, threading
listener = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(listener.getsockname())
served = listener.accept()
threading.Thread(target=lambda: client.recv(1), name="client", daemon=True).start()
async def hold(event):
    await event.wait()
async def main():
    tasks = [asyncio.create_task(hold(asyncio.Event()), name=f"held-{i}") for i in range(3)]
    await asyncio.sleep(0.1)
    print(listener.getsockname()[1], flush=True)
    await asyncio.gather(*tasks)
asyncio.run(main())
"""


def files(report, folder):
    return sorted(path.name.partition(".")[2] for path in report.glob(f"{folder}/*"))


@pytest.mark.parametrize(
    ("choice", "used", "traces", "raw"),
    [
        ("auto", "probe", ["trace"], ["speedscope.json.gz", "svg"]),
        ("probe", "probe", ["trace"], ["svg"]),
        ("py-spy", "py-spy", [], ["speedscope.json.gz", "svg"]),
    ],
)
def test_the_choice_of_sampler(start, spawn, folder, choice, used, traces, raw):
    begin = Recording if choice == "probe" else OpenRecording
    recording = begin(spawn, "--pid", start("spin.py").pid, "--sampler", choice, output=folder)
    if traces:
        recording.wait_for("work")
    report = recording.stop()
    assert (files(report, "probe"), files(report, "raw")) == (traces, raw)
    result = analyze(report)
    assert result["processes"][0]["sampler"] == used
    assert (result["functions"][0]["states"] is not None) == (used == "probe")


@pytest.mark.parametrize("python", [conda_python("3.9"), PYTHON])
def test_namesakes_and_their_states(start, spawn, folder, python):
    recording = Recording(spawn, "--pid", start(NAMESAKES, python=python).pid, output=folder)
    recording.wait_for("Encoder.forward", ticks=60)
    recording.wait_for("Decoder.forward", ticks=60)
    result = analyze(recording.stop())
    rows = {row["qualname"]: row for row in result["functions"] if row["name"] == "forward"}
    sleeper, spinner = rows["Encoder.forward"], rows["Decoder.forward"]
    assert sum(sleeper["states"].values()) == sleeper["self"]
    assert sleeper["states"]["waiting"] > sleeper["states"]["running"]
    assert spinner["states"]["waiting"] < spinner["self"] / 2


def test_a_getter_and_its_setter_are_two_functions(start, spawn, folder):
    recording = Recording(spawn, "--pid", start(ONE_QUALIFIED_NAME).pid, output=folder)
    recording.wait_for("get")
    recording.wait_for("put")
    report = recording.stop()
    rows = [row for row in analyze(report)["functions"] if row["name"] == "size"]
    assert sorted((row["qualname"], row["line"]) for row in rows) == [
        ("Box.size", 8),
        ("Box.size", 11),
    ]


def test_threads_without_descriptors_are_reported(start, folder):
    def run(*arguments):
        command = ["prlimit", "--nofile=128", CLI, *arguments, "--pid", child.pid]
        return subprocess.run(list(map(str, command)), capture_output=True, text=True)

    child = start(MANY_THREADS)
    assert re.search(r"3\d threads are missing", run("dump").stderr)
    recorded = run("record", "-d", 1, "--rate", 50, "-o", folder)
    assert "file descriptors" in recorded.stderr
    assert analyze(Path(recorded.stdout.strip()))["processes"][0]["sampler"] == "py-spy"
    recorded = run("record", "-d", 0.5, "-o", folder, "--sampler", "probe")
    assert "threads are missing" in recorded.stderr
    assert analyze(Path(recorded.stdout.strip()), expect=3)["verdict"]["state"] != "idle"


def test_tasks_that_were_not_counted_are_reported(start):
    assert "counts are too low" in cli("dump", "--pid", start(UNLIKE_TASKS).pid).stderr


def test_without_py_spy(start, folder):
    pid, missing = start("spin.py").pid, ("--py-spy", folder / "none")
    result = cli("record", "--pid", pid, "-d", 0.5, "-o", folder, *missing)
    assert "py-spy is missing" in result.stderr and "native frames" in result.stderr
    assert "work" in function_names(Path(result.stdout.strip()))
    result = cli("dump", "--pid", pid, *missing)
    assert "py-spy is missing" in result.stderr and "spin.py" in result.stdout


def test_a_command_without_py_spy(spawn, folder):
    command = PYTHON, "-c", "import sys\ndef nap(): sys.stdin.read()\nnap()"
    recording = Recording(
        spawn, "--py-spy", folder / "none", "--", *command, output=folder, stdin=subprocess.PIPE
    )
    recording.wait_for("nap")
    assert "nap" in function_names(recording.finish())


def test_py_spy_stands_in_for_a_probe_that_dies(start, spawn, folder):
    recording = OpenRecording(spawn, "--pid", start("spin.py").pid, output=folder)
    os.kill(*wait_until(lambda: running("stakeout-probe"), "the probe"), signal.SIGKILL)
    recording.wait_for_samples()
    report = recording.stop()
    assert read_report(report)["processes"][0]["sampler"] == "py-spy"
    assert "The probe could not read 1 process" in recording.stderr


def test_a_killed_recording_opens(start, spawn, folder):
    recording = Recording(spawn, "--pid", start("spin.py").pid, output=folder)
    recording.wait_for("work", ticks=100)
    recording.process.kill()
    result = analyze(*folder.iterdir(), expect=3)
    assert result["processes"][0]["seconds"] >= 1
    assert "work" in {row["name"] for row in result["functions"]}


def test_damaged_traces(start, spawn, folder):
    recording = OpenRecording(spawn, "--pid", start("spin.py").pid, output=folder)
    recording.wait_for("work")
    report = recording.stop()
    [trace] = report.glob("probe/*")
    whole = trace.read_bytes()
    for damaged in (whole[:-3], whole.replace(b"\n", b"\r\n")):
        trace.write_bytes(damaged)
        result = analyze(report)
        assert result["processes"][0]["sampler"] == "py-spy" and "damaged" in result["problems"][0]

    shutil.rmtree(report / "raw")
    assert "binary" in analyze(report, expect=3)["problems"][0]
    trace.write_bytes(whole[:-3])
    result = analyze(report, expect=3)
    assert result["total"] > 0 and "cut off" in result["problems"][0]


def test_workers_that_are_born_meanwhile_join(start, spawn, folder):
    main = start(RENEWED_WORKERS)
    job = Recording(spawn, "--job", main.pid, output=folder / "job")
    alone = Recording(spawn, "--pid", main.pid, output=folder / "alone")
    alone.wait_for("<module>")
    [first] = job.wait_for("serve_one_epoch")
    os.kill(first, signal.SIGKILL)
    [second] = set(job.wait_for("serve_one_epoch", count=2)) - {first}
    os.kill(second, signal.SIGKILL)
    job.wait_for("serve_one_epoch", count=3)
    assert len(read_report(job.stop())["processes"]) == 5
    assert len(read_report(alone.stop())["processes"]) == 1


def test_a_worker_that_is_replaced_before_the_first_sample_is_no_failure(
    start, spawn, stand_in, folder
):
    main = start(RENEWED_WORKERS)
    children = Path(f"/proc/{main.pid}/task/{main.pid}/children")
    worker = int(wait_until(lambda: children.read_text().split()[1:], "the worker")[0])
    end_it = f"while kill -KILL {worker}; do sleep 0.05; done 2>/dev/null"
    py_spy = stand_in(end_it, command="dump", pid=worker)
    recording = Recording(spawn, "--job", main.pid, "--py-spy", py_spy, output=folder)
    recording.wait_for("serve_one_epoch")
    statuses = {each["pid"]: each["status"] for each in read_report(recording.stop())["processes"]}
    assert statuses.pop(worker) == "no-samples" and list(statuses.values()) == ["ok"] * 3


def test_ranks_that_are_set_after_the_start(start, folder):
    main = start(LATE_RANKS)
    report = read_report(record("--job", main.pid, "-d", 0.3, output=folder))
    ranks = {each["rank"]: each["pid"] for each in report["processes"]}
    assert ranks[None] == main.pid and ranks[1] < ranks[0]
    dumped = cli_json("dump", "--job", main.pid)["processes"]
    assert {each["rank"]: each["pid"] for each in dumped} == ranks


def test_the_workers_of_a_fork_server_do_not_hide_the_ranks(start, folder):
    main = start(RANKS_WITH_FORK_SERVERS)
    main.stdout.readline()
    report = read_report(record("--job", main.pid, "-d", 0.3, output=folder))
    roles = sorted((each["role"], each["rank"]) for each in report["processes"])
    assert roles == [("launcher", None), ("rank", 0), ("rank", 1), *[("worker", None)] * 2]


def test_a_reused_pid_costs_the_first_process_nothing(spawn, folder):
    # LeakSanitizer loses track of a thread whose id was used before.
    env = {"ASAN_OPTIONS": "detect_leaks=0"}
    recording = Recording(
        spawn, "--", PYTHON, "-c", REUSED_PID, output=folder, env=env, stdin=subprocess.PIPE
    )
    os.kill(*recording.wait_for("first"), signal.SIGKILL)
    wait_until(lambda: len(running("stakeout-probe")) == 1, "its probe to end")
    print(file=recording.process.stdin, flush=True)
    # The listing that has found the third has found the second.
    recording.wait_for("third")
    print(file=recording.process.stdin, flush=True)
    report = recording.finish()
    assert {"first", "second"} & function_names(report) == {"first"}
    assert "the pid of an earlier one" in recording.stderr
    assert any("are missing" in problem for problem in analyze(report)["problems"])


def test_the_one_burst_of_a_sleeper_counts(start, spawn, folder):
    child = start(ONE_BURST)
    wait_for_sleep(child.pid)
    recording = spawn(CLI, "record", "-p", child.pid, "-d", 0, "--sampler", "probe", "-o", folder)
    [trace] = wait_until(lambda: list(folder.glob("*/probe/*.trace")), "the trace")
    child.send_signal(signal.SIGUSR1)
    child.stdout.readline()
    recording.send_signal(signal.SIGINT)
    assert recording.wait(60) == 0
    assert analyze(trace.parents[1])["processes"][0]["cpu_seconds"] >= 0.19


def test_a_delay_leaves_the_warm_up_out(spawn, folder):
    command = PYTHON, "-c", WARM_UP, time.monotonic() + 1.2
    recording = Recording(
        spawn, "--delay", 1.5, "--", *command, output=folder, stdin=subprocess.PIPE
    )
    recording.wait_for("run")
    report = recording.finish()
    assert {"warm", "run"} & function_names(report) == {"run"}


def test_a_dump_has_waits_and_tasks(spawn, folder):
    child = spawn(PYTHON, "-c", WAITS, stdout=subprocess.PIPE)
    port = int(child.stdout.readline())
    wait_for_sleep(child.pid)
    result = cli_json("dump", "--pid", child.pid, "--output", folder)
    threads = {each["name"]: each for group in result["groups"] for each in group["threads"]}
    assert (threads["client"]["state"], threads["client"]["call"]) == ("waiting", "recv")
    wait = threads["client"]["waits_for"]
    assert (wait["kind"], wait["target"], wait["pids"]) == (
        "socket",
        f"127.0.0.1:{port}",
        [child.pid],
    )
    held = result["tasks"][0]
    assert (held["kind"], held["count"], held["pids"]) == ("task", 3, [child.pid])
    assert [frame["name"] for frame in held["frames"]] == ["wait", "hold"]
    assert sorted(held["names"]) == ["held-0", "held-1", "held-2"]
    assert "3 suspended tasks" in cli("dump", "--pid", child.pid).stdout
    assert files(Path(result["folder"]), "dump") == ["json"]
