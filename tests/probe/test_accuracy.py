"""The probe's shares against the program's own timers, and against py-spy."""

import subprocess

import pytest
from support.figures import analyze
from support.probed import TIMED_MODES, find_errors
from support.programs import PYTHON, conda_python, record
from support.reports import read_report


@pytest.mark.parametrize("mode", TIMED_MODES)
def test_within_3_points_in_a_minute(workload, mode):
    errors = find_errors(workload, mode, 60, 100)
    assert max(map(abs, errors.values())) <= 3, errors


def own_shares(report):
    rows = report["functions"]
    return {row["name"]: row["self"] / report["total"] for row in rows if row["self"]}


@pytest.mark.parametrize("version", ["3.9", "3.10", "debian", "3.12", "3.13", "3.14"])
def test_py_spy_agrees(workload, folder, version):
    python = PYTHON if version == "debian" else conda_python(version)
    target = workload("timed.py", "long", python=python, parks=False, stdin=subprocess.PIPE)
    report = record("--pid", target.pid, "--duration", 8, "--rate", 100, output=folder)
    assert read_report(report)["processes"][0]["sampler"] == "probe"
    ours = own_shares(analyze(report))
    theirs = own_shares(analyze(*report.glob("raw/*.speedscope.json.gz")))

    # Four standard errors of the difference, with 800 samples of each of two threads.
    assert ours["spin"] > 0.1 and ours["nap_long"] > 0.05
    for name in ours | theirs:
        assert abs(ours.get(name, 0) - theirs.get(name, 0)) < 0.05, (name, ours, theirs)
