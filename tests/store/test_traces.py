"""Folders with traces that are made by hand."""

import gzip
import json
import os

import pytest
from support.folders import analyze, put, speedscope
from support.programs import cli_json
from support.trace import STATES, encode

BEGINNING = [
    ("start", 0, 0, 100, 311),
    ("text", "work"),
    ("text", "/srv/app/train.py"),
    ("function", 1, 1, 2, 1, 0),
    ("stack", 0, 1, 2),
    ("sample", 1, STATES.index("running"), 0, 0, 0, 0),
]


def add_traced(folder, pid, *records, rank=None, listed=None, **facts):
    """It works for a second. `rank` is in its memory, and `listed` is what the listing saw."""
    variables = [] if rank is None else [("text", "RANK"), ("variable", 3, rank)]
    working = [("thread", pid, 0, 1), ("tick", 0, 100, 1, 1)]
    put(folder / f"probe/pid-{pid}.trace", encode(*BEGINNING, *variables, *working, *records))
    known = {"pid": pid, "ppid": 1, "mode": "wall", "offset": 0, "seconds": 1, "rank": listed}
    put(folder / f"facts/pid-{pid}.json", known | facts)


def ranks(folder):
    return {process["pid"]: process["rank"] for process in analyze(folder)["processes"]}


@pytest.mark.parametrize(("offset", "expected"), [(6, [0, 1, 1]), (1, [None] * 3)])
def test_a_hidden_rank_may_be_replaced_but_not_doubled(folder, offset, expected):
    add_traced(folder, 10, rank=0)
    add_traced(folder, 11, rank=1, exited=True, seconds=5)
    add_traced(folder, 12, rank=1, joined=True, offset=offset)
    assert ranks(folder) == dict(zip([10, 11, 12], expected, strict=True))


def test_hidden_ranks_beside_a_listed_one(folder):
    add_traced(folder, 10, rank=0, listed=0, role="rank")
    add_traced(folder, 11, rank=1)
    assert ranks(folder) == {10: 0, 11: 1}


def test_a_listed_task_that_only_starts_the_ranks(folder):
    add_traced(folder, 10, listed=0, role="rank")
    add_traced(folder, 11, rank=0, ppid=10)
    add_traced(folder, 12, rank=1, ppid=10)
    assert ranks(folder) == {10: None, 11: 0, 12: 1}


def test_a_listed_rank_is_not_numbered_anew(folder):
    add_traced(folder, 10, rank=5, listed=0, role="rank")
    add_traced(folder, 11, rank=6, listed=1, role="rank")
    add_traced(folder, 12)
    assert ranks(folder) == {10: 0, 11: 1, 12: None}


def test_an_untraced_child_weighs_as_much_as_its_traced_parent(folder):
    add_traced(folder, 10, rate=25)
    record = json.loads(speedscope({(11, "MainThread"): {"load": 25}}, rate=25))
    record["profiles"][0]["name"] = 'Process 11 Thread 11 "MainThread"'
    put(folder / "raw/pid-10.speedscope.json.gz", gzip.compress(json.dumps(record).encode()))
    put(folder / "facts/pid-12.json", {"pid": 12, "outcome": "no-samples"})
    put(folder / "facts/recording.json", {"kind": "command", "command": ["python", "train.py"]})
    totals = {process["pid"]: process["total"] for process in analyze(folder)["processes"]}
    assert (totals[10], totals[11]) == (100, 100)


def test_threads_that_have_ended_do_not_count_towards_the_limit(folder):
    count = 6000
    threads = [("thread", 100 + i, 0, 0) for i in range(count)]
    lives = [("tick", 0, 0, 2 + i, sample) for i in range(count) for sample in (1, 0)]
    add_traced(folder, 10, *threads, *lives, *[("tick", 1, 1)] * count)
    report = analyze(folder)
    assert (report["total"], report["problems"]) == (100 + count, [])


def test_a_trace_that_is_too_large_opens_up_to_the_limit(folder):
    add_traced(folder, 10)
    os.truncate(folder / "probe/pid-10.trace", 300_000_000)
    report = cli_json("analyze", folder, expect=3)
    assert report["total"] == 100 and "too long to be read whole" in report["problems"][0]


def test_states_add_up_or_are_unknown(folder):
    add_traced(folder, 10)
    report = analyze(folder, "--tree", "--lines", "train.py")
    assert report["functions"][0]["states"]["running"] == 100
    assert report["lines"][0]["states"]["running"] == 100
    assert report["tree"][0]["states"] is None


def add_namesakes(folder, pid, *first_lines):
    """Beside `work` on line 1, it runs a function of that name at each of these lines."""
    records = []
    for number, line in enumerate(first_lines, 2):
        records += [("function", 1, 1, 2, line, 0), ("stack", 0, number, line + 1)]
        records += [("sample", number, STATES.index("running"), 0, 0, 0, 0)]
        records += [("tick", 0, 10 * number, 1, number)]
    add_traced(folder, pid, *records)


def test_namesakes_stay_apart_in_all_processes_and_compare_after_a_move(folder):
    add_namesakes(folder / "old", 10, 7)
    add_namesakes(folder / "old", 11)
    assert [row["self"] for row in analyze(folder / "old")["functions"]] == [200, 20]
    add_namesakes(folder / "new", 10, 30, 40)
    other = [("text", "rest") if each == ("text", "work") else each for each in BEGINNING]
    working = ("thread", 11, 0, 1), ("tick", 0, 100, 1, 1)
    put(folder / "new/probe/pid-11.trace", encode(*other, *working))
    assert len(analyze(folder / "new")["functions"]) == 4
    compared = cli_json("diff", folder / "old", folder / "new")
    assert sorted(row["name"] for row in compared["functions"]) == ["rest", "work"]


def test_a_function_that_has_moved_on_one_host_is_still_one(folder):
    add_traced(folder, 10)
    moved = [("function", 1, 1, 2, 5, 0) if each[0] == "function" else each for each in BEGINNING]
    put(folder / "probe/pid-11.trace", encode(*moved, ("thread", 11, 0, 1), ("tick", 0, 100, 1, 1)))
    assert [row["self"] for row in analyze(folder)["functions"]] == [200]
