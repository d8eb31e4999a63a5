"""The sample profiles beside the source tree give their known figures."""

import json

import pytest
from support.figures import analyze
from support.programs import SHARED

PROFILES = SHARED / "samples/profiles"
EXPECTED = json.loads((PROFILES / "expected.json").read_text())


def near(value):
    return pytest.approx(value, rel=1e-6, abs=1e-9)


def check_top(report, expected):
    for figure in "self", "total":
        top = expected[f"top_{figure}"]
        values = sorted((row[figure] for row in report["functions"]), reverse=True)
        assert values[: len(top)] == [near(value) for _, value in top]
        for name, value in top:
            named = [r for r in report["functions"] if (r["qualname"] or r["name"]) == name]
            assert near(value) in [row[figure] for row in named]


@pytest.mark.parametrize("name", EXPECTED)
def test_sample(name):
    expected = EXPECTED[name] | EXPECTED[name].get("if_files_kept_apart", {})
    report = analyze(PROFILES / name, "--list-threads")
    assert (report["unit"], report["total"]) == (expected["unit"], near(expected["total"]))
    assert len(report["threads"]) == (expected["threads"] or 1)
    check_top(report, expected)

    if "python_frames_only" in expected:
        check_top(analyze(PROFILES / name, "--python-only"), expected["python_frames_only"])
    # yappi swaps its two counts, so the pstats module misses its recursive calls.
    if "calls" in expected and "yappi" not in name:
        assert sum(row["calls"] for row in report["functions"]) == expected["calls"]
    if "regions" in expected:
        regions = {r["name"]: (r["calls"], r["total"]) for r in report["functions"]}
        assert regions == {
            k: (v["calls"], near(v["total"])) for k, v in expected["regions"].items()
        }
