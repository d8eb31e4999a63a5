"""Fresh files from the real profilers, against those profilers' own figures."""

import collections
import json
import pstats
import re
import subprocess

import pytest
from support.figures import analyze, row_of, table
from support.programs import PY_SPY, PYTHON, SOURCE, cli

WORKLOAD = SOURCE / "tests/formats/workload.py"
FLAMEGRAPH_PL = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


def run(*argv):
    return subprocess.run(list(map(str, argv)), capture_output=True, text=True, check=True).stdout


@pytest.fixture
def target(spawn):
    child = spawn(PYTHON, WORKLOAD, 600, stdout=subprocess.PIPE)
    child.stdout.readline()
    return child.pid


def record(pid, path, kind, *options):
    """Return the number of samples that py-spy reports."""
    options = "--rate", 50, "--duration", 1, "--idle", "--threads", *options
    said = run(PY_SPY, "record", "--pid", pid, "--format", kind, "--output", path, *options)
    return int(re.search(r"Samples: (\d+)", said)[1])


@pytest.mark.parametrize("kind", ["flamegraph", "raw", "speedscope"])
def test_py_spy_record(folder, target, kind):
    samples = record(target, folder / "out", kind, "--subprocesses")
    report = analyze(folder / "out")
    per_unit = 50 if kind == "speedscope" else 1
    assert round(report["total"] * per_unit) == samples
    assert table(report, per_unit)["main"][1] == samples / 2
    (process,) = report["processes"]
    assert process["pid"] == target
    assert {thread["name"] for thread in process["threads"]} == {"MainThread", "sleeper"}


def test_py_spy_chrometrace(folder, target):
    record(target, folder / "out", "chrometrace")
    times = collections.defaultdict(list)
    for event in json.loads((folder / "out").read_text()):
        times[event["tid"]].append(event["ts"] / 1e6)
    report = analyze(folder / "out")
    assert report["total"] == pytest.approx(sum(max(t) - min(t) for t in times.values()), abs=1e-4)
    assert row_of(report, "main")["file"] == str(WORKLOAD)


@pytest.mark.parametrize("options", [[], ["--json"], ["--locals"], ["--native", "--json"]])
def test_py_spy_dump(folder, target, options):
    (folder / "out").write_text(run(PY_SPY, "dump", "--pid", target, *options))
    report = analyze(folder / "out", "--python-only")
    assert report["total"] == 2
    assert table(report)["run"] == (1, 1)
    assert table(report)["main"][1] == 1


def test_flamegraph_pl(folder, target):
    record(target, folder / "raw", "raw")
    # Debian's copy of the script turns angle brackets into parentheses.
    (folder / "raw").write_text(re.sub("[<>]", "", (folder / "raw").read_text()))
    for options in [], ["--inverted"]:
        (folder / "svg").write_text(run("perl", FLAMEGRAPH_PL, *options, folder / "raw"))
        assert table(analyze(folder / "svg")) == table(analyze(folder / "raw"))


def check_against_pstats(report, path, tolerance):
    stats = pstats.Stats(str(path))
    assert report["total"] == pytest.approx(stats.total_tt, abs=100 * tolerance)
    for name in "fib", "größe", "main":
        (figures,) = (
            v for (file, _, n), v in stats.stats.items() if (file, n) == (str(WORKLOAD), name)
        )
        (row,) = (r for r in report["functions"] if (r["file"], r["name"]) == (str(WORKLOAD), name))
        assert (row["self"], row["total"]) == pytest.approx(figures[2:4], abs=tolerance)
        assert row["calls"] == max(figures[:2])


def test_cprofile(folder):
    run(PYTHON, "-m", "cProfile", "-o", folder / "out", WORKLOAD, 0.1)
    report = analyze(folder / "out")
    check_against_pstats(report, folder / "out", 1e-6)

    cli("convert", folder / "out", "--to", "speedscope", "--output", folder / "estimate.json")
    estimate = analyze(folder / "estimate.json")
    for name in "fib", "größe", "main":
        assert row_of(estimate, name)["self"] == pytest.approx(row_of(report, name)["self"])
        assert row_of(estimate, name)["total"] == pytest.approx(row_of(report, name)["total"], 0.05)


def test_yappi(folder):
    script = f"""
import runpy, sys, yappi
sys.argv = ["workload", "0.1"]
yappi.start(builtins=True)
runpy.run_path({str(WORKLOAD)!r})
yappi.stop()
for kind in "pstat", "callgrind":
    yappi.get_func_stats().save({str(folder)!r} + "/" + kind, kind)
"""
    run(PYTHON, "-c", script)
    check_against_pstats(analyze(folder / "pstat"), folder / "pstat", 1e-6)

    stated, derived = analyze(folder / "pstat"), analyze(folder / "callgrind")
    assert derived["total"] == pytest.approx(stated["total"], abs=1e-3)
    for name in "fib", "größe":
        for figure in "self", "total", "calls":
            expected = row_of(stated, name)[figure]
            assert row_of(derived, name)[figure] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("options", [["-g"], []])
def test_perf(folder, options):
    data = folder / "perf.data"
    recorder = "perf", "record", "--no-buildid", "-e", "cpu-clock:u", "-F", 500, "-o", data
    run(*recorder, *options, PYTHON, WORKLOAD, 0.3)
    (folder / "text").write_text(run("perf", "script", "--header", "-i", data))
    listing = run("perf", "report", "-i", data, "--stdio", "--no-children", "-g", "none", "-n")
    rows = re.findall(r"^ +[\d.]+% +(\d+) .* \[\.\] (\S+)", listing, re.MULTILINE)
    own = {name: int(count) for count, name in rows}

    run("gzip", "--keep", data)
    for path in data, folder / "perf.data.gz", folder / "text":
        report = analyze(path)
        assert report["total"] == sum(int(count) for count, _ in rows) > 0
        assert table(report)["_PyEval_EvalFrameDefault"][0] == own["_PyEval_EvalFrameDefault"]
