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
from support.manual import example, shell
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


def test_the_debian_package(desktop):
    checkout = clone("alice")
    Path("/etc/sudoers.d/alice").write_text("alice ALL=(root) NOPASSWD: ALL\n")
    # The sandbox has no network for what the package only recommends.
    Path("/etc/apt/apt.conf.d/99test").write_text('APT::Install-Recommends "false";\n')
    *lines, needs_network = example("docs/installing.md", "build-aux/build-deb").splitlines()
    assert needs_network == "pipx install py-spy"
    shell("\n".join(lines), user="alice", cwd=checkout)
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
