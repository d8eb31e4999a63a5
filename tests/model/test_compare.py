"""`stakeout-cli diff` and `check`."""

import subprocess

import pytest
from support.programs import PYTHON, SOURCE, cli, cli_json, record


@pytest.fixture
def pair(folder):
    before, after = folder / "before.txt", folder / "after.txt"
    before.write_text("main (a.py:1);load (a.py:5) 300\nmain (a.py:2);save (a.py:9) 300\n")
    after.write_text("main (a.py:3);load (a.py:7) 900\nmain (a.py:4);save (a.py:11) 300\n")
    return before, after


def test_diff_matches_functions_whose_lines_moved(pair):
    diff = cli_json("diff", *pair)
    assert (diff["basis"], diff["before"]["total"], diff["after"]["total"]) == ("shares", 600, 1200)
    assert {f["name"]: f["self"] for f in diff["functions"]} == {
        "load": dict(before=0.5, after=0.75, change=0.25, effect_percent=100, noise=False),
        "save": dict(before=0.5, after=0.25, change=-0.25, effect_percent=0, noise=False),
    }
    assert "+100.0%  load (a.py)" in cli("diff", *pair).stdout
    assert "No function changed." in cli("diff", pair[0], pair[0]).stdout


def test_check_holds_to_its_limit(pair):
    assert "load (a.py) went from 50.0% to 75.0%" in cli("check", *pair, expect=1).stdout
    assert cli_json("check", *pair, "--max-regression", 101)["passed"] is True
    assert cli_json("check", *reversed(pair))["regressions"] == []


def test_bad_input_is_named(pair, folder):
    assert "Name two" in cli("diff", pair[0], expect=2).stderr
    assert "--max-regression" in cli("check", *pair, "--max-regression=-1", expect=2).stderr
    assert "missing.txt" in cli("check", pair[0], folder / "missing.txt", expect=1).stderr
    assert "--whole-runs" in cli("check", *pair, "--whole-runs", expect=1).stderr


def test_check_on_real_recordings(spawn, folder):
    def record_pipeline(slowdown, seconds):
        workload = SOURCE / "tests/model/workloads/pipeline.py"
        child = spawn(PYTHON, workload, slowdown, stdout=subprocess.PIPE)
        child.stdout.readline()
        report = record("--pid", child.pid, "--duration", seconds, output=folder)
        child.kill()
        return report

    first, second, slow = record_pipeline(1, 2), record_pipeline(1, 3), record_pipeline(8, 2)
    cli("check", first, second)
    assert cli_json("check", first, slow, expect=1)["regressions"][0]["name"] == "encode"
