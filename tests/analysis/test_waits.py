"""The root of each kind of wait is named, and waits that end are left alone."""

import contextlib
import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.findings import WORKLOADS, analyze, problems
from support.programs import PYTHON, cli_json, record

# Longer than a request may take before it counts as unanswered.
SECONDS = 5.5

FAULTS = {
    "reentry": ("deadlock", "flush", "holds itself"),
    "join_under_lock": ("deadlock", "join_under_lock", "to end"),
    "call_under_lock": ("stuck", "ask", "keeps the lock"),
    "convoy": ("blocking", "record", "one at a time"),
    "nested_tasks": ("deadlock", "split", "queued in that pool"),
    "dead_producer": ("stuck", "dead_producer", "No thread is left"),
    "missing_task_done": ("stuck", "missing_task_done", "No thread is left"),
    "unread_child": ("deadlock", "unread_child", "yes, pid"),
    "unread_output": ("stuck", "unread_output", "sleep, pid"),
    "unread_child_in_thread": ("deadlock", "unread_child", "yes, pid"),
    "forked_lock": ("stuck", "count", "forked"),
    "lost_task": ("stuck", "lost_task", "Every worker is idle"),
    "file_lock": ("stuck", "file_lock", "sleep, pid"),
    "locked_database": ("stuck", "locked_database", "another transaction"),
    "no_answer": ("stuck", "ask", "127.0.0.1:"),
    "stopped": ("stuck", "stopped", "is stopped"),
    "full_pool": ("saturated", "ask", "All 3 workers"),
    "lone_task": ("saturated", "crunch", "Only 1 of 3"),
    "crossed_tasks": ("deadlock", "debit credit", "The same tasks"),
    "dead_task": ("stuck", "dead_task", "wake the event loop"),
    "leaked_slots": ("stuck", "handle", "10 tasks"),
    "blocked_hub": ("blocking", "charge", "event loop"),
    "retrying_holder": ("stuck", "ping refresh", "keeps the lock"),
    "second_pool": ("saturated", "ask", "All 3 workers"),
    "leaked_semaphore": ("stuck", "leaked_semaphore <lambda>", "No thread is left"),
    "at_prompt": ("stuck", "at_prompt", "debugger"),
    "logs_to_full_pipe": ("stuck", "log_all", "That pipe is full"),
    "few_connections": ("saturated", "query", "connection pool"),
    "unread_errors": ("deadlock", "unread_errors", "full pipe"),
    "awaits_unread_child": ("deadlock", "awaits_unread_child", "full pipe"),
    "joins_while_importing": ("deadlock", "warm_up", "still importing"),
    "forked_queue": ("stuck", "report", "forked"),
    "lone_wait": ("stuck", "await_server", "has been"),
    "unfed_child": ("deadlock", "unfed_child", "waits for input"),
    "piling_threads": ("memory-growth", "await_receipt", "keeps starting threads"),
    "missing_sentinel": ("deadlock", "take_lines missing_sentinel", "to end"),
    "generated_wrapper": ("stuck", "generated_wrapper", "No thread is left"),
    "crossed_greenlets": ("deadlock", "debit credit", "The same tasks"),
    "one_worker_leaks": ("stuck", "work", "Nobody was seen to release it"),
}
DOUBTFUL = {
    "dead_consumer": ("dead_consumer", "the other threads only sleep"),
    "slow_reader": ("slow_reader", "only slow"),
    "crossed_on_one_line": ("transfer", "2 tasks"),
    "handler_takes_lock": ("on_alarm", "waiting for a lock"),
    "dead_producer_with_metrics": ("dead_producer", "Only threads of libraries"),
    "silent_peer": ("silent_peer", "1 task"),
}
HEALTHY = [
    "subscriber",
    "long_poll",
    "slow_calls",
    "busy_pool",
    "batch_of_downloads",
    "fed_consumer",
    "awaits_signal",
    "awaits_child",
    "limited_crawler",
    "idle_consumers",
    "awaits_subprocess",
    "awaits_process_pool",
    "awaits_reading_thread",
    "two_limits",
    "lone_coroutine",
    "lone_coroutine_with_threads",
    "own_workers",
    "workers_take_turns",
    "supervised_worker",
    "timer",
    "iterates_over_events",
    "polled_batch",
    "standby",
    "joins_beside_listener",
    "downloads_with_metrics",
    "own_workers_from_thread",
    "first_prepares_data",
    "rare_checkpoint",
    "batch_beside_metrics",
    "worker_and_listener",
    "reads_child_slowly",
    "one_long_hold",
    "threads_come_and_go",
    "flowing_pipeline",
    "four_at_a_time",
    "greenlets_take_turns",
    "full_prefetch_queue",
    "reads_named_pipe",
    "takes_turns_in_helper",
]


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """They hardly use a core, so all run at once."""
    children = {}
    for name in [*FAULTS, *DOUBTFUL, *HEALTHY, "quiet_connections"]:
        children[name] = subprocess.Popen(
            [PYTHON, WORKLOADS / "waits.py", name],
            stdout=subprocess.PIPE,
            cwd=tmp_path_factory.mktemp(name),
            start_new_session=True,
        )
    pids = {name: json.loads(child.stdout.readline())[0] for name, child in children.items()}
    time.sleep(0.5)
    yield pids
    for child in children.values():
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
        child.stdout.close()


@pytest.fixture(scope="module")
def reports(jobs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")

    def find(pid):
        report = record("--job", pid, "-d", SECONDS, "--sampler", "probe", output=folder)
        return json.loads((report / "report.json").read_text())

    with ThreadPoolExecutor(len(jobs)) as pool:
        return dict(zip(jobs, pool.map(find, jobs.values()), strict=True))


@pytest.mark.parametrize("name", FAULTS)
def test_the_root_is_named(reports, name):
    kind, functions, words = FAULTS[name]
    first = reports[name]["findings"][0]
    assert (first["severity"], first["kind"]) == ("problem", kind), first["summary"]
    assert first["function"] in functions.split() and words in first["summary"]


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_wait_that_may_end_is_named_without_a_verdict(reports, name):
    function, words = DOUBTFUL[name]
    first = reports[name]["findings"][0]
    assert reports[name]["verdict"]["state"] == "inconclusive", first["summary"]
    assert first["function"] == function and words in first["summary"]


def test_a_server_with_many_quiet_connections_is_idle(reports):
    assert reports["quiet_connections"]["verdict"]["state"] == "idle"


def test_a_wait_for_threads_that_are_stuck_is_no_second_finding(reports):
    assert len(problems(reports["nested_tasks"]["findings"])) == 1


def test_a_parent_that_sleeps_does_not_set_the_pace(reports):
    assert [each["function"] for each in reports["supervised_worker"]["findings"]] == ["tick_along"]


def test_a_client_that_awaits_its_turn_is_not_idle(reports):
    assert reports["two_limits"]["verdict"]["state"] == "no-problem"
    assert reports["two_limits"]["findings"][0]["function"] in ("download", "upload")


@pytest.mark.parametrize("name", HEALTHY)
def test_a_wait_that_ends_is_no_problem(reports, name):
    assert problems(reports[name]["findings"]) == []


@pytest.mark.parametrize(
    ("name", "state"),
    [("join_under_lock", "problem"), ("no_answer", "inconclusive"), ("convoy", "inconclusive")],
)
def test_a_dump_proves_only_a_cycle(jobs, name, state):
    assert cli_json("dump", "--job", jobs[name])["verdict"]["state"] == state


def test_a_parent_alone_is_not_told_that_its_workers_are_gone(jobs, folder):
    assert problems(analyze(record("--pid", jobs["busy_pool"], "-d", 1, output=folder))) == []
