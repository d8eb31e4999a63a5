"""From a fresh clone to a recording of the demo, as a user, with the clone gone."""

import shutil
from pathlib import Path

from support.folders import make_job
from support.installed import (
    DEMO_SELECTED,
    RESULT_PAGE,
    allow_sudo,
    clone,
    record_selection,
    recorded_processes,
    run,
)
from support.manual import example, shell
from support.programs import PY_SPY
from support.wheel import make_wheel
from support.window import APP_ID
from support.window_jobs import configure


def record_demo(desktop, program):
    reports = configure(desktop, "alice", duration=3)
    shutil.rmtree(reports, ignore_errors=True)
    window = desktop.open("--demo", user="alice", program=[program])
    window.wait_for(DEMO_SELECTED)
    report = record_selection(window, reports)
    assert sorted(each["rank"] for each in recorded_processes(report)) == [0, 1, 2, 3]
    assert report.owner() == "alice"
    return window, report


def test_a_fresh_clone_runs_in_place_and_installs_under_any_prefix(desktop):
    checkout = clone("alice")
    assert run(checkout / "build-aux/run", "--version", user="alice").startswith("stakeout ")
    window, _ = record_demo(desktop, checkout / "build-aux/run")
    window.quit()

    home = checkout.parent / "my apps"
    script = example("docs/installing.md", "meson setup _build-install")
    shell(script, env={"HOME": str(home)}, user="alice", cwd=checkout)
    shutil.rmtree(checkout)
    record_demo(desktop, home / ".local/bin/stakeout")


def make_index(folder):
    """The variables that give pip a folder in place of the network."""
    make_wheel(folder / "py_spy-0.4.2-py3-none-any.whl")
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": f"{folder} /usr/share/python-wheels"}


def test_the_debian_package(desktop, folder):
    checkout = clone("alice")
    allow_sudo("alice")
    # The sandbox has no network for what the package only recommends.
    Path("/etc/apt/apt.conf.d/99test").write_text('APT::Install-Recommends "false";\n')
    *lines, get_py_spy = example("docs/installing.md", "build-aux/build-deb").splitlines()
    shell("\n".join(lines), user="alice", cwd=checkout)
    shutil.rmtree(checkout)
    index = make_index(folder)
    PY_SPY.unlink()

    assert APP_ID in run("gio", "mime", "application/x-python-pstats", user="alice")
    assert "stakeout-cli record" in run("man", "stakeout-cli")
    assert "Comment[de]=" in Path(f"/usr/share/applications/{APP_ID}.desktop").read_text()

    # Debian has no py-spy: the window says how to get it, and a saved report still opens.
    window = desktop.open(user="alice", program=["stakeout"])
    window.wait_for(get_py_spy)
    run("stakeout", make_job(folder / "report"), user="alice", timeout=60)
    window.wait_for(RESULT_PAGE)
    window.quit()

    shell(get_py_spy, env=index, user="alice")
    _, report = record_demo(desktop, "stakeout")
    assert len(list(report.glob("probe/*.trace"))) == len(list(report.glob("raw/*.json.gz"))) == 4
