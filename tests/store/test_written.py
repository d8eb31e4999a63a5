"""The folder that a real recording leaves."""

import gzip
import json
import re

import pytest
from support.folders import VALIDATOR, analyze, make_job
from support.locales import speaking
from support.programs import PYTHON, cli
from support.reports import record_until_sampled

BUSY = """
import select
def spin():
    print(flush=True)
    while not select.select([0], [], [], 0)[0]:
        sum(range(99999))
spin()
"""


@pytest.fixture(scope="module")
def german():
    return speaking("de_DE") | {"LANGUAGE": "de", "TZ": "<+01>-1"}


def test_reports_are_english_and_match_a_later_analysis(spawn, folder, german):
    written = record_until_sampled(spawn, "--", PYTHON, "-c", BUSY, output=folder, env=german)
    report = json.loads((written / "report.json").read_text())
    VALIDATOR.validate(report)
    assert report == analyze(written)
    assert report["recording"]["started"].endswith("+01:00")
    markdown = (written / "report.md").read_text()
    assert "The command ended with exit status 0." in markdown
    assert re.search(r"\d\.\d%", markdown) and not re.search(r"\d,\d+ ?[%s]", markdown)


def test_output_for_programs_ignores_the_locale(folder, german):
    job = make_job(folder)
    assert "66,0%" in cli("analyze", job, env=german).stdout
    formats = ("svg", "html", "csv", "collapsed", "speedscope")
    for args in [("analyze", "--json"), *(("convert", "--to", name) for name in formats)]:
        assert cli(*args, job, env=german).stdout == cli(*args, job).stdout, args


@pytest.mark.parametrize("record_format", ["speedscope", "svg"])
def test_no_file_holds_a_secret(spawn, folder, record_format):
    command = [PYTHON, "-c", f"import os; os.getpid();{BUSY}", "--password", "hunter2 & <more2>"]
    written = record_until_sampled(spawn, "--format", record_format, "--", *command, output=folder)
    assert "spin" in {row["name"] for row in analyze(written)["functions"]}
    for path in written.rglob("*.*"):
        content = path.read_bytes()
        content = gzip.decompress(content) if path.suffix == ".gz" else content
        assert not re.search(b"hunter2|more2", content), path
