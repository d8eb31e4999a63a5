"""Root's processes, through the real pkexec and polkitd."""

import subprocess

import pytest
from support import polkit
from support.programs import PY_SPY, wait_until
from support.window_jobs import configure, select, start_ranks, wait_for_report


def root_agents():
    found = subprocess.run(["pgrep", "-u", "root", "-x", "stakeout-agent"], capture_output=True)
    return found.stdout.split()


def ask_to_record(desktop, spawn, folder, user):
    polkit.start()
    polkit.take_requests()
    reports = configure(desktop, user, duration=1)
    start_ranks(spawn, folder, 2)
    window = desktop.open(user=user)
    window.wait_for("Needs permission")
    select(window, "train.py")
    window.key("ctrl+a", "Return")
    window.wait_for(f"This runs {PY_SPY} as root")
    assert polkit.take_requests() == []
    return window, reports


def test_one_authorisation_lasts_until_locking(desktop, spawn, folder):
    window, reports = ask_to_record(desktop, spawn, folder, "bob")
    assert not window.shows("Or Allow It Without a Password")
    window.key("Return")
    saved, report = wait_for_report(reports)
    assert [(p["rank"], p["status"]) for p in report["processes"]] == [(0, "ok"), (1, "ok")]
    assert {path.owner() for path in saved.rglob("*")} == {"bob"}
    window.wait_for("What Was Checked")
    window.action("back")

    window.wait_for("Unlocked")
    assert not window.shows("Needs permission")
    window.action("search", "'train'")
    window.action("dump")
    window.wait_for("crunch_numbers")
    assert polkit.take_requests() == [polkit.ACTION]

    window.action("back")
    window.press("Unlocked")
    window.wait_for("Needs permission")
    wait_until(lambda: not root_agents(), "root's agent to end")


@pytest.mark.parametrize(("user", "message"), [("carol", "was denied"), ("alice", "No polkit")])
def test_a_refusal_leaves_nothing_behind(desktop, spawn, folder, user, message):
    window, reports = ask_to_record(desktop, spawn, folder, user)
    window.key("Return")
    window.wait_for(message, "label")
    window.key("Escape")
    window.wait_gone("Permission Needed")
    assert not reports.exists() and not root_agents()
