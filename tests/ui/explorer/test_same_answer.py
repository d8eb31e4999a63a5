"""The window and the terminal give one answer on the same input."""

import re

import pytest
from support.folders import add_process, analyze, dump, make_job, put
from support.programs import cli, wait_until

CATEGORIES = {
    "Own code": "own",
    "Libraries": "libraries",
    "Data loading": "data-loading",
    "Communication": "communication",
    "Waiting": "waiting",
    "Imports": "imports",
}
EVEN_WORK = {f"main;step_{i}": 50 for i in range(10)}


def straggler(path):
    make_job(path)


def partly_read(path):
    add_process(path, 10, EVEN_WORK, threads=[])
    for pid in (12, 13):
        put(path / f"facts/pid-{pid}.json", {"pid": pid, "outcome": "not-python"})


def healthy_file(path):
    path.write_text("".join(f"{stack} {count}\n" for stack, count in EVEN_WORK.items()))


def dump_file(path):
    put(path, dump(7, "main;read_shard"))


def shown_categories(texts):
    """The shares in the label of each thumbnail."""
    lines = [re.findall(r"^(.+): ([\d.]+)%$", text, re.M) for text in texts]
    return [
        {CATEGORIES[name]: float(percent) / 100 for name, percent in found}
        for found in lines
        if found and found[0][0] in CATEGORIES
    ]


@pytest.mark.parametrize(
    "make, state, failure",
    [
        (straggler, "problem", None),
        (partly_read, "inconclusive", "Processes 12-13: No Python interpreter was found"),
        (healthy_file, "no-problem", None),
        (dump_file, "inconclusive", None),
    ],
)
def test_same_verdict_failures_and_categories(desktop, folder, make, state, failure):
    make(folder / "input")
    report = analyze(folder / "input")
    terminal = " ".join(cli("analyze", folder / "input").stdout.split()).replace("`", "")
    window = desktop.open(folder / "input")
    window.resize(1280, 1000)

    assert report["verdict"]["state"] == state
    for sentence in filter(None, [report["verdict"]["summary"].replace("`", ""), failure]):
        assert sentence in terminal
        window.wait_for(sentence)

    expected = [
        pytest.approx(
            {name: share for name, share in each["categories"].items() if share}, abs=1e-3
        )
        for each in report["processes"]
        if each["total"] > 0
    ]
    if make is not dump_file:
        window.key("alt+2")
        wait_until(lambda: shown_categories(window.texts()) == expected, expected)
