"""From a fresh clone to a recording of the demo, as a user, with the clone gone."""

import shutil
from pathlib import Path

from support.installed import (
    DEMO_SELECTED,
    RESULT_PAGE,
    clone,
    record_selection,
    recorded_processes,
    run,
)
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
    prefix = checkout.parent / "my apps"

    assert run(checkout / "build-aux/run", "--version", user="alice").startswith("stakeout ")
    window, _ = record_demo(desktop, checkout / "build-aux/run")
    window.quit()

    run(
        "meson",
        "configure",
        "_build",
        f"--prefix={prefix}",
        "-Dtests=false",
        user="alice",
        cwd=checkout,
    )
    run("meson", "install", "-C", "_build", user="alice", cwd=checkout)
    shutil.rmtree(checkout)
    record_demo(desktop, prefix / "bin/stakeout")


def test_the_debian_package(desktop):
    checkout = clone("alice")
    package = run(checkout / "build-aux/build-deb", user="alice").strip()
    run("dpkg", "--install", package)
    shutil.rmtree(checkout)

    assert APP_ID in run("gio", "mime", "application/x-python-pstats", user="alice")
    assert "stakeout-cli record" in run("man", "stakeout-cli")
    assert "Comment[de]=" in Path(f"/usr/share/applications/{APP_ID}.desktop").read_text()
    window, report = record_demo(desktop, "stakeout")
    window.quit()

    # Debian has no py-spy: the window says how to get it, and a saved report still opens.
    Path("/usr/local/bin/py-spy").unlink()
    window = desktop.open(user="alice", program=["stakeout"])
    window.wait_for("pipx install py-spy")
    run("stakeout", report, user="alice", timeout=60)
    window.wait_for(RESULT_PAGE)
