"""The manual's commands that need a checkout or the window, as written, in a fresh clone."""

import pytest
from support.folders import make_job
from support.installed import DEMO_SELECTED, RESULT_PAGE, allow_sudo, clone, run
from support.manual import PATH, example, shell
from support.window_jobs import configure, start_script, wait_for_report


@pytest.fixture(scope="module")
def checkout():
    # Not in a home: those lie in /run, which a sandbox inside this one covers.
    return clone("alice", "/tmp")


def open_by(desktop, line, cwd):
    return desktop.open(user="alice", program=["sh", "-c", f"exec {line}"], env=PATH, cwd=cwd)


def test_the_demo_and_the_terminal(desktop, checkout, folder):
    line = example("README.md", "build-aux/run --demo").splitlines()[0]
    assert line.startswith(example("docs/getting-started.md", "--demo").strip())
    run("build-aux/run", "--version", user="alice", cwd=checkout)
    open_by(desktop, line, checkout).wait_for(DEMO_SELECTED)

    output = shell(example("README.md", "stakeout-cli record"), user="alice", cwd=checkout)
    assert "Rank 2 holds the others back" in output
    output = shell(example("docs/recording.md", "stakeout-cli list"), user="alice", cwd=folder)
    assert "py-spy-report-demo_train.py-" in output


def test_opening_a_report(desktop, folder):
    make_job(folder / "py-spy-report-train.py-1767225600")
    line = example("docs/reading-results.md", "stakeout py-spy-report")
    open_by(desktop, line, folder).wait_for(RESULT_PAGE)


def test_actions_from_a_script(desktop, spawn, folder):
    reports = configure(desktop, duration=1)
    target = start_script(spawn, folder, "train.py")
    desktop.open().wait_for("train.py")
    shell(example("docs/window.md", "gapplication action"))
    assert [each["pid"] for each in wait_for_report(reports)[1]["processes"]] == [target.pid]


def test_the_agent_for_another_processor(checkout):
    shell(example("docs/installing.md", "aarch64-linux-gnu-gcc"), user="alice", cwd=checkout)
    assert "AArch64" in run("readelf", "--file-header", checkout / "stakeout-agent")


def test_running_one_test_and_one_benchmark(checkout):
    """One case of the benchmark must give its figure, which may miss the target."""
    allow_sudo("alice")
    script = example("docs/performance.md", "--benchmark").strip()
    env = {"PYTEST_ADDOPTS": "-k 'growth and collapsed'"}
    assert "x the input" in shell(f"{script} || :", env=env, user="alice", cwd=checkout)

    script = example("docs/architecture.md", "tests/sandbox.sh")
    assert " passed" in shell(f"unset STAKEOUT_BUILD; {script}", user="alice", cwd=checkout)


def test_fuzzing_one_reader(checkout):
    shell(example("docs/formats.md", "-Dfuzzers=true"), user="alice", cwd=checkout)
    assert list((checkout / "_build-fuzz/corpus").iterdir())


def test_translations(checkout):
    shell(example("docs/installing.md", "update-translations"), user="alice", cwd=checkout)
    assert run("git", "status", "--short", "po", user="alice", cwd=checkout) == ""
    shell(example("docs/installing.md", "msginit"), user="alice", cwd=checkout)
    assert "Language: fr" in (checkout / "po/fr.po").read_text()
