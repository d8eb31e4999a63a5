"""What the tests of each way to install Stakeout share."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from support.programs import SOURCE, as_user
from support.window_jobs import wait_for_report

DEMO_SELECTED = "4 processes to sample"
RESULT_PAGE = "What Was Checked"


def run(*argv, user=None, env=None, **kwargs):
    """Run a program that must succeed, and return its standard output."""
    result = subprocess.run(
        list(map(str, argv)),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        **as_user(user, env),
        **kwargs,
    )
    assert result.returncode == 0, result.stdout[-5000:] + result.stderr[-5000:]
    return result.stdout


def clone(user, parent=None):
    """A fresh clone of the last commit, by default in the user's home. Its name has a space."""
    checkout = Path(parent or os.path.expanduser(f"~{user}")) / "my checkout"
    shutil.rmtree(checkout, ignore_errors=True)
    run("git", "config", "--global", "safe.directory", "*")
    run("git", "clone", "--no-hardlinks", SOURCE, checkout)
    run("chown", "-R", f"{user}:", checkout)
    return checkout


def allow_sudo(user):
    Path("/etc/sudoers.d", user).write_text(f"{user} ALL=(root) NOPASSWD: ALL\n")


def record_selection(window, reports, authenticate=False):
    """Press Enter, wait for the result, and return the report folder, which is in `reports`."""
    window.key("Return")
    if authenticate:
        window.press("Authenticate")
    report, _ = wait_for_report(reports)
    window.wait_for(RESULT_PAGE)
    return report


def recorded_processes(report):
    """The processes of a report folder, each of which must have samples and a flame graph."""
    processes = json.loads((report / "report.json").read_text())["processes"]
    for process in processes:
        assert (process["status"], process["total"] > 0) == ("ok", True), process
        assert "samples" in (report / process["svg"]).read_text()
    return processes
