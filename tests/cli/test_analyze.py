"""The options of `analyze`, on a profile whose figures are known."""

import gzip
import re

import pytest
from support.folders import analyze, make_job, put, speedscope
from support.programs import cli

THREADS = {
    (11, "MainThread"): {
        "main;load;parse@/srv/io.py:5": 30,
        "main;load;parse@/srv/io.py:6": 10,
        "main;load": 5,
        "main;check;parse@/srv/io.py:5": 15,
        "main;walk;walk;walk": 20,
    },
    (12, "Executor-1"): {"run;größe": 20},
}


@pytest.fixture
def profile(folder):
    put(folder / "app.json", speedscope(THREADS))
    return folder / "app.json"


def rows(functions):
    return [(f["name"], round(f["self"] * 100), round(f["total"] * 100)) for f in functions]


def chains(found):
    return [([f.split()[0] for f in c["frames"]], round(c["weight"] * 100)) for c in found]


def test_top_by_self_and_by_total(profile):
    report = analyze(profile, "--top", 1)
    assert (report["unit"], report["total"]) == ("seconds", pytest.approx(1))
    assert rows(report["functions"]) == [("parse", 55, 55), ("main", 0, 80)]
    text = cli("analyze", profile, "-n", 1).stdout
    assert re.search(r"550.0 ms +55.0% +550.0 ms +55.0% +parse \(io.py:5\)\n\n", text)
    assert (
        "parse (io"
        not in cli("analyze", profile, "-n", 1, "--sort", "total").stdout.split("they call")[1]
    )


def test_threads(profile):
    threads = analyze(profile, "--list-threads")["threads"]
    assert [(t["tid"], t["name"]) for t in threads] == list(THREADS)
    text = cli("analyze", profile, "--list-threads").stdout
    assert re.search(r"80 +800.0 ms +80.0% +11 +MainThread +69% parse", text)


@pytest.mark.parametrize("text", ["executor", "12"])
def test_thread_filter(profile, text):
    report = analyze(profile, "--thread", text)
    assert report["total"] == report["processes"][0]["total"] == pytest.approx(0.2)
    assert rows(report["functions"]) == [("größe", 20, 20), ("run", 0, 20)]


def test_rank_and_working_filters(folder):
    make_job(folder)
    assert analyze(folder, "--working")["total"] == 2000
    assert analyze(folder, "--rank", 2, "--working")["functions"][0]["name"] == "augment"


def test_callers(profile):
    assert chains(analyze(profile, "--callers", "parse")["callers"]) == [
        (["main", "load", "parse"], 40),
        (["main", "check", "parse"], 15),
    ]
    report = analyze(profile, "--callers", "walk", "--depth", 2)
    assert chains(report["callers"]) == [(["walk", "walk"], 20)]
    text = cli("analyze", profile, "--callers", "größe", env={"LC_ALL": "C"}).stdout
    assert "200.0 ms (20.0%):\n\n    run (train.py)\n    größe (train.py)\n" in text


def test_call_graph(profile):
    graph = analyze(profile, "--call-graph", "load")["call_graph"]
    assert rows(graph["functions"]) == [("load", 5, 45)]
    assert rows(graph["functions"][0]["callers"]) == [("main", 5, 45)]
    assert rows(graph["functions"][0]["callees"]) == [("parse", 40, 40)]
    assert chains(graph["callee_chains"]) == [(["load", "parse"], 40), (["load"], 5)]
    text = cli("analyze", profile, "--call-graph", "load").stdout
    assert re.search(r"Its callees\n\n.*\n.*40.0% +parse", text)


def test_inclusive_counts_recursion_once(profile):
    assert rows(analyze(profile, "--inclusive", "walk, load")["inclusive"]) == [
        ("walk", 20, 20),
        ("load", 5, 45),
    ]
    result = cli("analyze", profile, "-i", "main,absent")
    assert "80.0%" in result.stdout and "absent" in result.stderr


def test_categories(profile, folder):
    put(folder / "c.json", {"Input": ["parse", "load"], "Unused": []})
    found = analyze(profile, "--categories", folder / "c.json")["categories"]
    assert [(c["name"], round(c["self"] * 100)) for c in found] == [
        ("Input", 60),
        (None, 40),
        ("Unused", 0),
    ]
    assert re.search(r"60.0% +Input", cli("analyze", profile, "-c", folder / "c.json").stdout)
    put(folder / "c.json", {"Input": ["parse", "Load"]})
    assert cli("analyze", profile, "-c", folder / "c.json").stderr.endswith(": “Load”\n")
    put(folder / "c.json", {"Input": "parse"})
    assert "“Input”" in cli("analyze", profile, "-c", folder / "c.json", expect=1).stderr


def test_full_tree_and_lines(profile):
    report = analyze(profile, "--full", "--tree", "--lines", "io.py")
    assert [weight for _, weight in chains(report["stacks"])] == [30, 20, 20, 15, 10, 5]
    tree = " ".join(f"{node['depth']}{node['name']}" for node in report["tree"])
    assert tree == "0main 1load 2parse 1walk 2walk 3walk 1check 2parse 0run 1größe"
    assert [(f["line"], round(f["total"] * 100)) for f in report["lines"]] == [(5, 45), (6, 10)]
    assert cli("analyze", profile, "--full").stdout.count("%):\n") == 6


def test_python_only():
    stacks = "main (a.py:1);dot (a.py:2);gemm (libblas.so.3) 9\nmain (a.py:1) 1\n"
    assert analyze("-", input=stacks)["functions"][0]["name"] == "gemm"
    report = analyze("-", "--python-only", input=stacks)
    assert [(f["name"], f["self"]) for f in report["functions"]] == [("dot", 9), ("main", 1)]


def test_call_counts_and_the_estimate_caveat(folder):
    import cProfile

    def fib(n):
        return n if n < 2 else fib(n - 1) + fib(n - 2)

    profiler = cProfile.Profile()
    profiler.runcall(fib, 10)
    profiler.dump_stats(folder / "fib.prof")
    assert analyze(folder / "fib.prof", "-i", "fib")["inclusive"][0]["calls"] == 177
    text = cli("analyze", folder / "fib.prof").stdout
    assert re.search(r" 177 +fib ", text) and "an estimate" in text


def test_a_folder_of_mixed_profiles(profile, folder):
    put(folder / "node2/app.txt.gz", gzip.compress(b"main;idle 50\n"))
    put(folder / "job.log", b"Started.\nFinished.\n")
    report = analyze(folder)
    assert [(f["name"], f["unit"], f["total"]) for f in report["files"]] == [
        ("app.json", "seconds", pytest.approx(1)),
        ("node2/app.txt.gz", "samples", 50),
    ]
    assert report["files"][1]["functions"][0] == {
        "name": "idle",
        "qualname": None,
        "file": None,
        "line": None,
        "self": 50,
        "total": 50,
        "states": None,
    }
    assert report["total"] == pytest.approx(1.5)
    assert "job.log" in report["problems"][0] and "10 ms" in report["problems"][1]
    text = cli("analyze", folder).stdout
    assert re.search(r"node2/app.txt.gz +collapsed +1 +50 samples +100% idle", text)
    assert re.search(r"20.0% +app.json +12 +Executor-1", text)

    put(folder / "cut.json", profile.read_bytes()[:300])
    result = cli("analyze", folder, expect=3)
    assert "cut.json" in result.stderr and "parse" in result.stdout


@pytest.mark.parametrize(
    "args, status, hint",
    [
        (["--thread", "absent"], 1, "--list-threads"),
        (["--callers", "absent"], 1, "“absent”"),
        (["--lines", "o.py"], 1, "“o.py”"),
        (["--top", "0"], 2, "--top"),
        (["--sort", "name"], 2, "--sort"),
        (["--depth", "x"], 2, "--depth"),
    ],
)
def test_mistakes(profile, args, status, hint):
    result = cli("analyze", profile, *args, expect=status)
    assert hint in result.stderr and result.stdout == ""


def test_nothing_to_open(folder):
    cli("analyze", expect=2)
    assert "absent" in cli("analyze", folder / "absent", expect=1).stderr
    assert "no report and no profile" in cli("analyze", folder, expect=1).stderr
