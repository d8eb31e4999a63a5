"""What `convert` writes, and where."""

import re
import subprocess
from html import unescape
from xml.etree import ElementTree

import pytest
from support.folders import analyze, fingerprint, make_job, put
from support.programs import cli

STACKS = b"main (a.py:1);load (a.py:2) 3\nmain (a.py:1) 1\n"


@pytest.fixture
def job(folder):
    return make_job(folder / "job")


def figures(report):
    return [(f["name"], f["self"], f["total"]) for f in report["functions"]]


@pytest.mark.parametrize("format", ["svg", "collapsed", "speedscope"])
def test_round_trip_through_standard_streams(job, format):
    report = analyze("-", input=cli("convert", job, "--to", format).stdout)
    assert figures(report) == figures(analyze(job))
    assert len(report["processes"]) == 4


@pytest.mark.parametrize("format, start", [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("csv", b"")])
def test_files(job, folder, format, start):
    output = folder / "out"
    assert cli("convert", job, "--to", format, "--output", output).stdout == f"{output}\n"
    assert output.read_bytes().startswith(start) and output.stat().st_size > 100


def test_html_needs_no_other_file(job):
    html = cli("convert", job, "--to", "html").stdout
    assert html.index("Rank 2 holds the others back") < html.index("<table")
    assert not re.search("(src|href)=", html)
    graphs = [unescape(frame) for frame in re.findall('srcdoc="([^"]*)"', html)]
    assert len(graphs) == 5
    svg = re.search("<svg.*</svg>", graphs[3], re.DOTALL)[0]
    titles = [t.text for t in ElementTree.fromstring(svg).findall(".//{*}title")]
    assert "augment (train.py) (300 samples, 60.00%)" in titles


def test_a_folder_gives_a_file_each_and_a_thread_summary(job, folder):
    put(folder / "a.txt", STACKS)
    put(folder / "a.collapsed", STACKS)
    put(folder / "notes.md", b"Nothing here.\n")
    out = folder / "new/out"
    cli("convert", folder, "--to", "speedscope", "--output", out)
    assert sorted(path.name for path in out.iterdir()) == [
        "a-2.speedscope.json",
        "a.speedscope.json",
        "job.speedscope.json",
        "thread-summary.txt",
    ]
    assert analyze(out / "a.speedscope.json")["total"] == 4
    summary = (out / "thread-summary.txt").read_text()
    assert "a.txt" in summary
    assert re.search(r"500 +5.00 s +12.5% +Rank 2 +99960 +MainThread +60% augment", summary)


def test_one_bad_file_among_many(folder):
    put(folder / "a.txt", STACKS)
    result = cli("convert", "a.txt", "absent.txt", "--to", "svg", cwd=folder, expect=3)
    assert "absent.txt" in result.stderr and (folder / "a.svg").exists()


def test_merging(folder):
    for name in "ab":
        put(folder / name, STACKS)
    cli("convert", "a", "b", "--to", "svg", "--output", "both.svg", cwd=folder)
    assert analyze(folder / "both.svg")["total"] == 8


def test_inputs_are_never_replaced(folder):
    put(folder / "a.svg", STACKS)
    cli("convert", "a.svg", "--to", "svg", "--output", "a.svg", cwd=folder, expect=2)
    cli("convert", folder, "--to", "svg", "--output", folder / "a.svg", expect=2)
    cli("convert", folder, "--to", "svg", "--output", folder)
    assert (folder / "a.svg").read_bytes() == STACKS and (folder / "a-2.svg").exists()


def test_the_files_of_a_report_are_never_replaced(job):
    put(job / "report.json", {})
    before = fingerprint(job)
    for source, output in ((job / "report.json",) * 2, (job, job / "facts/recording.json")):
        cli("convert", source, "--to", "speedscope", "--output", output, expect=2)
    assert fingerprint(job) == before


def test_a_full_disk_leaves_the_old_file(job, folder):
    disk = folder / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8k", "tmpfs", disk], check=True)
    try:
        put(disk / "old.html", b"old")
        for name in ("old.html", "new.html"):
            result = cli("convert", job, "--to", "html", "--output", disk / name, expect=1)
            assert name in result.stderr and "No space" in result.stderr
        assert {p.name: p.read_bytes() for p in disk.iterdir()} == {"old.html": b"old"}
    finally:
        subprocess.run(["umount", disk], check=True)


def test_wrong_usage(job):
    assert "--to" in cli("convert", job, expect=2).stderr
    assert "--to" in cli("convert", job, "--to", "gif", expect=2).stderr
