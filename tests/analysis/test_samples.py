"""Recordings made elsewhere, each with the finding that its planted fault calls for."""

import json
import shutil

import pytest
from support.findings import analyze, problems
from support.programs import SHARED, cli_json

CASES = sorted(path.parent for path in SHARED.glob("samples/jobs/*/truth.json"))
# Its slow rank is slow for so little of each step that the dump found it waiting with the rest.
CAUGHT_ELSEWHERE = {"straggler-mild"}


def check(findings, case, required):
    truth = json.loads((case / "truth.json").read_text())
    found = [(kind, pids) for kind, pids, _ in problems(findings)]
    assert found in ([], [(truth["kind"], truth["pids"])]), findings
    if required and truth["required"]:
        [(_, _, function)] = problems(findings)
        assert truth["function"] in (None, function)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_whole_folder(case):
    check(analyze(case), case, required=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_only_the_samples(case, folder):
    shutil.copytree(case / "raw", folder / "raw")
    # GIL contention shows only in the CPU times, which are in facts/.
    check(analyze(folder), case, required=case.name != "gil")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_only_the_dumps(case, folder):
    """One moment proves nothing, but it points at the process that the others wait for."""
    truth = json.loads((case / "truth.json").read_text())
    shutil.copytree(case / "dump", folder / "dump")
    report = cli_json("analyze", folder)
    assert report["verdict"]["state"] == "inconclusive"
    assert problems(report["findings"]) == []

    suspects = [sorted(each["pids"]) for each in report["findings"]]
    if case.name in CAUGHT_ELSEWHERE:
        return
    if truth["kind"] == "deadlock" or 0 < len(truth["pids"]) < len(report["processes"]):
        assert suspects == [truth["pids"]]
    if truth["function"] is not None:
        assert f"`{truth['function']}`" in report["dump"]["summary"]
