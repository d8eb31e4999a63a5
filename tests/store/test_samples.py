"""Every shared sample opens, and its report fits the schema."""

import json

from support.folders import analyze
from support.programs import SHARED


def test_jobs():
    jobs = [truth.parent for truth in (SHARED / "samples/jobs").glob("*/truth.json")]
    assert jobs
    for job in jobs:
        report = analyze(job)
        assert report["problems"] == []
        assert sorted(job / p["svg"] for p in report["processes"]) == sorted(job.glob("raw/*"))


def test_profiles_as_one_set():
    expected = json.loads((SHARED / "samples/profiles/expected.json").read_text())
    files = analyze(SHARED / "samples/profiles")["files"]
    assert {f["name"]: f["unit"] for f in files} == {n: e["unit"] for n, e in expected.items()}
    for file in files:
        assert abs(file["total"] / expected[file["name"]]["total"] - 1) < 1e-6
