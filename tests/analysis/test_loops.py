"""The findings that rest on states, counters and steps."""

import pytest
from support.findings import analyze, only, problems, start
from support.programs import cli_json, record


def record_loop(spawn, folder, *args, seconds=2, delay=0):
    [pid] = start(spawn, "loops.py", *args)
    return record(
        "--job", pid, "-d", seconds, "--delay", delay, "--sampler", "probe", output=folder
    )


@pytest.mark.parametrize(
    ("name", "kind", "function", "words"),
    [
        ("collecting", "gc", "collecting", "gc.collect()"),
        ("chatty", "blocking", "chatty", "many small requests"),
        ("long_turns", "blocking", "hash_password", "computes on the event loop"),
    ],
)
def test_the_cause_comes_first(spawn, folder, name, kind, function, words):
    first = analyze(record_loop(spawn, folder, name, delay=0.5))[0]
    assert (first["kind"], first["function"]) == (kind, function) and words in first["summary"]


def test_a_leak_and_memory_that_is_given_back(spawn, folder):
    pids = [start(spawn, "loops.py", name)[0] for name in ("leaking", "recycling")]
    targets = [word for pid in pids for word in ("--pid", pid)]
    finding = only(analyze(record(*targets, "-d", 5, output=folder)), "memory-growth")
    assert finding["pids"] == pids[:1]
    assert 5 < finding["evidence"]["megabytes_per_second"] <= 26


def test_tasks_that_pile_up_are_named_with_the_memory(spawn, folder):
    finding = only(analyze(record_loop(spawn, folder, "piling", seconds=5)), "memory-growth")
    assert finding["function"] == "await_reply"


def test_a_neighbour_on_its_core(spawn, folder):
    first = cli_json("analyze", record_loop(spawn, folder, "starved", seconds=3))["findings"][0]
    assert (first["kind"], first["evidence"]["cause"]) == ("cpu-starved", "neighbour")
    assert first["evidence"]["share"] > 0.6


def test_a_heartbeat_does_not_contend_for_the_gil(spawn, folder):
    assert problems(analyze(record_loop(spawn, folder, "beating", seconds=1))) == []


def test_a_pause_every_so_many_steps(spawn, folder):
    findings = analyze(record_loop(spawn, folder, "pauses", seconds=3))
    assert findings[0]["function"] == "checkpoint"
    assert "about every" in findings[0]["summary"] and "adds a pause" in findings[0]["summary"]


def test_more_workers_are_faster_though_each_is_not(spawn, folder):
    one, three = (record_loop(spawn, folder, "workers", count) for count in (1, 3))
    assert cli_json("diff", one, three)["speedup"] == pytest.approx(3, rel=0.2)
    assert not cli_json("check", three, one, expect=1)["passed"]
