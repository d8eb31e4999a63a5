"""The manual keeps up with the program."""

import re
import subprocess

import pytest
from support.folders import make_job
from support.manual import PATH, blocks, example, shell
from support.programs import PYTHON, SOURCE, cli, conda_python
from support.reports import function_names

MANUAL = (SOURCE / "docs/command-line.md").read_text()
UNTIL_SAMPLED = """
import glob, os, time
def fit():
    print(flush=True)
    while not glob.glob(f"*/probe/pid-{os.getpid()}.trace"):
        time.sleep(0.1)
    time.sleep(2)
fit()
"""


def test_every_option_is_described():
    commands = re.findall(r"^  (\w+) ", cli("--help").stdout, re.MULTILINE)
    assert len(commands) >= 7
    for command in commands:
        for option in re.findall(r"^  (?:-\w, )?(--[\w-]+)", cli(command, "--help").stdout, re.M):
            assert re.search(f"`{option}[ `]", MANUAL), (command, option)


def test_every_example_has_a_test():
    tests = "".join(path.read_text() for path in (SOURCE / "tests").rglob("*.py"))
    tried = {example(*each) for each in re.findall(r'example\("(\S+)", "(.*?)"\)', tests)}
    tried.update(blocks("docs/command-line.md"))
    for page in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]:
        for block in blocks(page):
            assert block in tried, page


def test_the_command_line_examples_run(folder):
    shell("".join(blocks("docs/command-line.md")), cwd=folder)
    assert (folder / "converted/thread-summary.txt").exists()


@pytest.mark.parametrize("version", ["3.9", "3.14"])
def test_the_formats_example_runs(folder, version):
    env = {"PATH": f"{conda_python(version).parent}:{PATH['PATH']}"}
    assert "formatweek" in shell(example("docs/formats.md", "cProfile"), env=env, cwd=folder)
    assert "<svg" in (folder / "calendar.svg").read_text()


def test_the_comparing_example_runs(folder):
    for side in ("before", "after"):
        make_job(folder / side)
    assert shell(example("docs/comparing.md", "stakeout-cli diff"), cwd=folder)


def test_the_example_of_a_command_runs(folder):
    shell(example("docs/recording.md", "record -- python3"), cwd=folder)
    (report,) = folder.iterdir()
    assert "<genexpr>" in function_names(report)


def test_the_examples_of_the_man_page_run(spawn, folder):
    page = (SOURCE / "data/man/stakeout-cli.1").read_text().replace("\\-", "-")
    of_a_job, of_a_command = re.findall(r"^\.EX\n(.*?)^\.EE", page, re.M | re.S)
    script = folder / "train.py"
    script.write_text(UNTIL_SAMPLED)
    assert spawn(PYTHON, script, stdout=subprocess.PIPE, cwd=folder).stdout.readline()
    assert "fit" in shell(of_a_job, cwd=folder)
    assert "py-spy-report-train.py-" in shell(of_a_command, cwd=folder)
