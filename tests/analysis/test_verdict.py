"""The verdict, and the rules that could not run, on each kind of input."""

import pytest
from support.folders import add_process, analyze, dump, make_job, put

WORK = {"main;work": 300}
NEED_TRACE = {"saturated", "cpu-starved", "gc", "memory-growth"}
NEED_SAMPLES = {"loader-stall", "straggler", "gil", "compiling", "idle", "blocking", "hot"}
NEED_WAITS = {"hang", "deadlock", "stuck", "blocking"}


def not_checked(report):
    """These folders have no trace, so the rules that need one never run."""
    reasons = {each["kind"]: each["reason"] for each in report["not_checked"]}
    assert all(reasons.pop(kind) for kind in NEED_TRACE)
    return reasons


def test_a_recording_by_py_spy_is_checked_for_all_that_needs_no_trace(folder):
    report = analyze(make_job(folder))
    assert report["verdict"] == {"state": "problem", "summary": report["findings"][0]["summary"]}
    assert not_checked(report) == {}


@pytest.mark.parametrize(
    "facts, kinds, words",
    [({"threads": []}, {"gil"}, "CPU times"), ({"mode": "cpu"}, NEED_WAITS, "waiting threads")],
)
def test_missing_evidence_is_named(folder, facts, kinds, words):
    add_process(folder, 10, WORK, **facts)
    reasons = not_checked(analyze(folder))
    assert set(reasons) == kinds
    assert all(words in reason for reason in reasons.values())


def test_a_dump_stands_in_for_waiting_threads(folder):
    add_process(folder, 10, WORK, mode="cpu")
    put(folder / "dump/pid-10.json", dump(10, "main;work"))
    assert set(not_checked(analyze(folder))) == NEED_WAITS & NEED_SAMPLES


def test_a_dump_alone_never_clears_a_job(folder):
    put(folder / "dump/pid-10.json", dump(10, "main;work"))
    for path in (folder, folder / "dump/pid-10.json"):
        report = analyze(path)
        assert report["verdict"]["state"] == "inconclusive"
        assert set(not_checked(report)) == NEED_SAMPLES


def test_a_dominant_function_is_named_but_clears_only_a_whole_job(folder):
    add_process(folder, 10, WORK, threads=[])
    verdict = analyze(folder)["verdict"]
    assert verdict["state"] == "no-problem" and "`work`" in verdict["summary"]
    put(folder / "facts/pid-12.json", {"pid": 12, "outcome": "not-python"})
    assert analyze(folder)["verdict"] == verdict | {"state": "inconclusive"}
