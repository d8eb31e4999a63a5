"""What `diff` and `check` say about the speed of a whole run."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from support.folders import add_process, make_command
from support.locales import speaking
from support.programs import PYTHON, cli, cli_json, record


def trace(path, *threads):
    """A Chrome trace; each thread calls its {function: seconds} in turn."""
    events = []
    for tid, calls in enumerate(threads):
        now = 0
        for name, seconds in calls.items():
            events.append(dict(ph="X", pid=1, tid=tid, name=name, ts=now, dur=seconds * 1e6))
            now += seconds * 1e6
    path.write_text(json.dumps({"traceEvents": events}))
    return path


def steps(seconds):
    return {f"step_{i}": seconds for i in range(10)}


@pytest.fixture
def before(folder):
    return make_command(folder / "before", 10)


def test_a_uniformly_slower_command_fails(before, folder):
    after = make_command(folder / "after", 12)
    result = cli_json("check", before, after, expect=1)
    assert (result["passed"], result["regressions"], result["basis"]) == (False, [], "seconds")
    assert result["speedup"] == pytest.approx(10 / 12)
    assert result["summary"] == "The same work takes 20.0% longer: 12.000 s, up from 10.000 s."
    german = speaking("de_DE") | {"LANGUAGE": "de"}
    assert cli_json("diff", before, after, env=german)["summary"] == result["summary"]
    assert cli("diff", before, after).stdout.startswith(result["summary"])
    assert cli("check", before, after, expect=1).stdout.startswith(result["summary"])
    cli("check", before, after, "--max-regression", 25)
    assert "1.20 times as fast" in cli_json("check", after, before)["summary"]


def test_the_only_function_of_a_slower_command_is_no_noise(folder):
    for name, seconds in (("a", 2), ("b", 2.5)):
        make_command(folder / name, seconds)
        add_process(folder / name, 10, {"work": int(seconds * 100)})
    result = cli_json("check", folder / "a", folder / "b", expect=1)
    assert [row["name"] for row in result["regressions"]] == ["work"]


def test_real_commands(folder):
    def run(seconds):
        return record("--", PYTHON, "-c", f"import time; time.sleep({seconds})", output=folder)

    assert cli_json("check", run(0.5), run(3), expect=1)["speedup"] < 1


def test_noise_passes(folder):
    short, longer = make_command(folder / "a", 0.8), make_command(folder / "b", 0.98)
    assert "noise" in cli_json("check", short, longer)["summary"]


def test_time_counts_and_not_samples(before, folder):
    lagging = make_command(folder / "lagging", 10, samples=500)
    for sides in ((before, lagging), (lagging, before)):
        assert cli_json("check", *sides)["speedup"] == 1


def test_waiting_for_a_busy_machine_is_noise_unless_the_command_made_it_busy(before, folder):
    thread = {"cpu_seconds": 10, "runqueue_seconds": 5}
    cli("check", before, make_command(folder / "crowded", 15, threads=[thread]))
    cli("check", before, make_command(folder / "crowding", 15, threads=[thread] * 3), expect=1)


@pytest.mark.parametrize(
    "ending",
    [
        {"exit_status": 1},
        {"exit_status": None, "exit_signal": 9},
        {"exit_status": None, "still_running": True},
        {"kind": "record"},
    ],
)
def test_what_is_no_whole_run_is_judged_by_shares(before, folder, ending):
    cut = make_command(folder / "cut", 5, ending=ending)
    for sides in ((before, cut), (cut, before)):
        result = cli_json("check", *sides)
        assert (result["speedup"], result["basis"]) == (None, "shares")
        assert result["summary"].startswith("Speed was not compared")


def test_the_user_can_vouch_for_whole_runs(before, folder):
    for ending in ({"exit_status": 1}, {"kind": "record"}):
        after = make_command(folder / "after", 12, ending=ending)
        assert cli_json("check", before, after, "--whole-runs", expect=1)["speedup"] < 0.9


def test_a_command_that_outlasts_its_recording_and_the_earlier_run_fails(before, folder):
    after = make_command(folder / "after", 30, ending={"exit_status": None, "still_running": True})
    result = cli_json("check", before, after, expect=1)
    assert result["speedup"] is None and "at least 200.0% longer" in result["summary"]


def test_a_command_that_was_sampled_in_part(before, folder):
    end = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=20)
    after = make_command(folder / "after", 5, ending={"ended": end.isoformat()})
    result = cli_json("check", before, after, expect=1)
    assert (result["speedup"], result["basis"]) == (0.5, "shares")


def test_different_modes(folder):
    wall = make_command(folder / "wall", 10, ending={"kind": "record"})
    make_command(folder / "cpu", 10, ending={"kind": "record"}, mode="cpu")
    assert "different modes" in cli("check", wall, folder / "cpu", expect=1).stderr


def test_traces(folder):
    before = trace(folder / "before", steps(1))
    result = cli_json("check", before, trace(folder / "slower", steps(1.25)), expect=1)
    assert (result["speedup"], result["regressions"]) == (0.8, [])
    cli("check", before, trace(folder / "alike", steps(1.05)))
    shifted = trace(folder / "shifted", steps(0.8) | {"step_0": 2.8})
    assert cli_json("check", before, shifted, expect=1)["regressions"][0]["name"] == "step_0"


def test_new_code_that_is_no_slower_passes(folder):
    before = trace(folder / "before", {"load": 1, "search": 9})
    cli("check", before, trace(folder / "renamed", {"load": 1, "find": 9.1}))
    cli("check", before, trace(folder / "indexed", {"load": 3, "search": 1}))


def test_traces_with_other_threads(folder):
    one, four = trace(folder / "one", steps(1)), trace(folder / "four", *[steps(0.25)] * 4)
    assert cli_json("check", four, one)["speedup"] is None
    helped = trace(folder / "helped", steps(2), {"log": 0.1})
    assert cli_json("check", one, helped, expect=1)["speedup"] == 0.5
