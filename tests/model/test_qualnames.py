"""Qualified names. py-spy 0.4.3 writes `co_qualname` wherever 0.4.2 writes `co_name`."""

import csv
import json
import subprocess

import pytest
from support.folders import ALL_REDUCE, add_process, analyze, dump, put
from support.programs import PYTHON, cli, cli_json

NEW = {
    "main;Model.forward;Block.forward": 300,
    "main;Model.forward": 100,
    "main;score;score.<locals>.<genexpr>": 400,
}
OLD = {"main;forward;forward": 300, "main;forward": 100, "main;score;<genexpr>": 400}


def recording(folder, stacks):
    add_process(folder, 10, stacks)
    return folder


def own_rows(report):
    rows = (f for f in report["functions"] if f["file"].endswith("train.py"))
    return {(f["name"], f["qualname"]): (f["self"], f["total"]) for f in rows}


def test_namesakes_are_two_rows_with_bare_names(folder):
    assert own_rows(analyze(recording(folder, NEW))) == {
        ("main", None): (0, 800),
        ("forward", "Model.forward"): (100, 400),
        ("forward", "Block.forward"): (300, 300),
        ("score", None): (0, 400),
        ("<genexpr>", "score.<locals>.<genexpr>"): (400, 400),
    }
    assert "Block.forward (train.py:1)" in cli("analyze", folder).stdout


def test_the_hot_function_is_the_one_around_a_generator(folder):
    assert analyze(recording(folder, NEW))["findings"][0]["function"] == "score"


def test_questions_take_either_name(folder):
    job = recording(folder / "job", NEW)
    assert [c["weight"] for c in analyze(job, "--callers", "forward")["callers"]] == [300, 100]
    assert [c["weight"] for c in analyze(job, "--callers", "Block.forward")["callers"]] == [300]
    assert [f["total"] for f in analyze(job, "-i", "forward")["inclusive"]] == [300, 400]
    put(folder / "kinds.json", {"rest": ["forward"], "blocks": ["Block.forward"]})
    kinds = analyze(job, "-c", folder / "kinds.json")["categories"]
    assert [(k["name"], k["self"]) for k in kinds[1:]] == [("blocks", 300), ("rest", 100)]


def test_the_same_samples_do_not_differ(folder):
    old, new = recording(folder / "old", OLD), recording(folder / "new", NEW)
    for sides in ((old, new), (new, old)):
        assert cli_json("diff", *sides)["functions"] == []
        cli("check", *sides)


def test_a_regression_is_found_with_and_without_them(folder):
    slow = recording(folder / "slow", NEW | {"main;Model.forward;Block.forward": 900})
    for before, qualname in ((OLD, None), (NEW, "Block.forward")):
        (row,) = cli_json("check", recording(folder / "a", before), slow, expect=1)["regressions"]
        assert (row["name"], row["qualname"]) == ("forward", qualname)


def test_a_rank_with_another_py_spy_is_no_straggler(folder):
    for rank in range(4):
        stacks = (NEW if rank == 2 else OLD) | {f"main;{ALL_REDUCE}": 100}
        add_process(folder / "job", 10 * (rank + 1), stacks, role="rank", rank=rank)
    for path in (folder / "job", folder / "job/raw"):
        report = analyze(path)
        assert [name for name in own_rows(report) if "forward" in name] == [("forward", None)]
        assert "straggler" not in [finding["kind"] for finding in report["findings"]]


@pytest.mark.parametrize("to", ["speedscope", "collapsed", "svg"])
def test_they_survive_converting(folder, to):
    job = recording(folder / "job", NEW)
    cli("convert", job, "--to", to, "--output", folder / "out")
    assert own_rows(analyze(folder / "out")) == own_rows(analyze(job))
    table = csv.DictReader(cli("convert", job, "--to", "csv").stdout.splitlines())
    assert {"Model.forward", "Block.forward"} <= {row["function"] for row in table}


def test_only_names_of_python_functions_are_split(folder):
    whole = ["time.sleep", "<built-in method time.sleep>", "np.add (<built-in>)", "f.cold (a.so)"]
    whole += ["a::b.c (x.cpp:3)", "load data.csv (a.py:3)", "step.2 (a.py:4)", "end. (a.py:5)"]
    split = ["Größe.maß (a.py:6)", "<generic parameters of f>.<lambda> (a.py:7)", "py::A.b:/a.py"]
    (folder / "stacks").write_text("".join(f"main;{label} 5\n" for label in whole + split))
    rows = analyze(folder / "stacks")["functions"]
    assert {f["name"] for f in rows if f["qualname"]} == {"maß", "<lambda>", "b"}
    assert len(rows) == len(whole + split) + 1


def test_dumps(folder):
    put(folder / "a.json", dump(7, "main;Loader.read"))
    (folder / "a.txt").write_text('Thread 7 (idle): "MainThread"\n    Loader.read (train.py:1)\n')
    for name in ("a.json", "a.txt"):
        assert own_rows(analyze(folder / name))["read", "Loader.read"] == (1, 1)


def test_a_live_dump(spawn, folder):
    """Renaming the code makes every py-spy write what 0.4.3 does."""
    program = (
        "import time\n"
        "def read(): print(flush=True); time.sleep(99)\n"
        "name = 'Loader.read'\n"
        "read.__code__ = read.__code__.replace(co_name=name, co_qualname=name)\n"
        "read()"
    )
    child = spawn(PYTHON, "-c", program, stdout=subprocess.PIPE)
    child.stdout.readline()
    result = cli_json("dump", "--pid", child.pid, "--output", folder, "--sampler", "py-spy")
    (group,) = result["groups"]
    frame = group["frames"][0]
    assert (group["function"], frame["name"], frame["qualname"]) == ("read", "read", "Loader.read")
    (saved,) = folder.glob("*/dump/*.json")
    assert json.loads(saved.read_text())[0]["frames"][0]["name"] == "Loader.read"
