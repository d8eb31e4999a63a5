"""Waiting for work, waiting for good and working are told apart."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.findings import analyze, problems, start
from support.programs import PYTHON, cli, conda_python, record, wait_until


def record_job(folder, pid, seconds=1.5, options=()):
    time.sleep(0.2)
    return record("--job", pid, "--duration", seconds, *options, output=folder)


def findings_of(spawn, folder, name, seconds=1.5, options=(), **kwargs):
    pids = start(spawn, "waiting.py", name, **kwargs)
    return analyze(record_job(folder, *pids, seconds, options))


def kinds(findings):
    return [each["kind"] for each in findings]


@pytest.mark.parametrize(
    ("name", "function", "words"),
    [
        ("exit", "flush_metrics", "exit"),
        ("join", "collect", "pipe"),
        ("put", "produce", "full queue"),
        ("own-loop", "ask_own_loop", "event loop"),
    ],
)
def test_a_stuck_job_is_not_idle(spawn, folder, name, function, words):
    findings = findings_of(spawn, folder, name)
    assert "idle" not in kinds(findings)
    assert findings[0]["function"] == function and words in findings[0]["summary"]


def test_joining_a_server_is_idle(spawn, folder):
    assert kinds(findings_of(spawn, folder, "server")) == ["idle"]


def test_workers_on_simple_queues_are_no_deadlock(spawn, folder):
    assert problems(findings_of(spawn, folder, "simple-queues")) == []


@pytest.mark.parametrize(
    ("name", "python"),
    [
        ("poll", conda_python("3.9")),
        ("poll-in-thread", conda_python("3.9")),
        ("poll-and-exit", PYTHON),
    ],
)
def test_sleeping_is_not_hot(spawn, folder, name, python):
    seconds = 10 if name == "poll-and-exit" else 1.5
    findings = findings_of(spawn, folder, name, seconds, python=python)
    assert [(each["kind"], each["function"]) for each in findings] == [("blocking", "poll")]


def test_py_spy_alone_tells_them_apart_too(spawn, folder):
    def find(case):
        name, python = case
        options = "--sampler", "py-spy"
        return findings_of(spawn, folder, name, options=options, python=python)

    cases = [(name, PYTHON) for name in ("exit", "join", "put", "simple-queues")]
    with ThreadPoolExecutor() as pool:
        *stuck, queues, poll = pool.map(find, [*cases, ("poll", conda_python("3.9"))])
    assert [kinds(each) for each in stuck] == [["stuck"]] * 3
    assert problems(queues) == [] and len(queues) == 1 and "idle or stuck" in queues[0]["summary"]
    assert kinds(poll) == ["blocking"]


def test_a_pools_hot_line_is_the_headline(spawn, folder):
    report = record_job(folder, *start(spawn, "waiting.py", "pool"), 3)
    findings = analyze(report)
    assert findings[0]["function"] == "count_known"
    assert not any("selectors.py" in each["summary"] for each in findings)
    assert "Nothing looks wrong" not in cli("analyze", report).stdout


def test_the_gil_is_held_by_a_named_function(spawn, folder):
    assert [each[2] for each in problems(findings_of(spawn, folder, "generators"))] == ["score"]


def test_a_step_that_outlasts_the_recording_is_no_hang(spawn, folder):
    pids = start(spawn, "peers.py", "barrier", "loop", 3, 1)
    findings = analyze(record_job(folder, pids[0]))
    assert "hang" not in kinds(findings) and problems(findings) == []
    assert findings[0]["pids"] == [pids[1]] and "longer than a step" in findings[0]["advice"]


def wait_for_line(process, text):
    assert any(text in line for line in process.stdout)


LOG = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


def test_an_idle_rq_worker(spawn, folder):
    wait_for_line(
        spawn("redis-server", "--bind", "127.0.0.1", cwd=folder, **LOG), "Ready to accept"
    )
    worker = spawn("rq", "worker", **LOG)
    wait_for_line(worker, "Listening on")
    assert kinds(analyze(record_job(folder, worker.pid))) == ["idle"]


def test_an_idle_dask_worker(spawn, folder):
    options = "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", folder / "address"
    spawn(PYTHON, "-m", "distributed.cli.dask_scheduler", *options, cwd=folder)
    wait_until((folder / "address").exists, "the scheduler")
    worker = spawn(PYTHON, "-m", "distributed.cli.dask_worker", *options, cwd=folder, **LOG)
    wait_for_line(worker, "Registered to")
    time.sleep(1)
    findings = analyze(record_job(folder, worker.pid, 3))
    assert kinds(findings) == ["idle"], [each["summary"] for each in findings]
