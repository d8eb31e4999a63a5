"""Recordings made elsewhere, each with the finding that its planted fault calls for."""

import json
import shutil

import pytest
from support.findings import analyze, problems
from support.programs import SHARED

CASES = sorted(path.parent for path in SHARED.glob("samples/jobs/*/truth.json"))


def check(findings, case, required):
    truth = json.loads((case / "truth.json").read_text())
    for kind, pids, _ in problems(findings):
        assert (kind, pids) == (truth["kind"], truth["pids"]), findings
    if required and truth["required"]:
        [(_, _, function)] = problems(findings)
        assert truth["function"] in (None, function)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_whole_folder(case):
    check(analyze(case), case, required=True)


@pytest.mark.parametrize("part", ["raw", "dump"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_one_part(case, part, folder):
    shutil.copytree(case / part, folder / part)
    check(analyze(folder), case, required=part == "raw" and case.name != "gil")
