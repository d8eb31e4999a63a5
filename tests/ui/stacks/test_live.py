"""The live page, on a real process that changes what it does."""

import contextlib
import os
import signal
import subprocess

import pytest
from support.folders import put
from support.programs import PYTHON, wait_until
from support.reports import samplers
from support.targets import running
from support.window_jobs import configure, select, wait_for_report

WORKLOAD = """\
import os, time

def warm_up():
    sum(range(50000)), time.sleep(0.02)

def serve_requests():
    sum(range(50000)), time.sleep(0.02)

print(flush=True)
while not os.path.exists("go"):
    warm_up()
while True:
    serve_requests()
"""


@pytest.fixture
def target(spawn, folder):
    (folder / "phases.py").write_text(WORKLOAD)
    child = spawn(PYTHON, "phases.py", cwd=folder, stdout=subprocess.PIPE)
    assert child.stdout.readline()
    return child


def watch(desktop):
    window = desktop.open()
    select(window, "phases.py")
    window.key("t")
    window.wait_for("warm_up")
    return window


def test_follows_a_change_of_phase(desktop, target, folder):
    reports = configure(desktop, py_spy="/nowhere/py-spy")
    # GTK times a double click by when it gets to handle the clicks.
    put(
        desktop.home / "config-None/gtk-4.0/settings.ini",
        b"[Settings]\ngtk-double-click-time=60000\n",
    )
    window = watch(desktop)
    assert not window.shows("serve_requests")
    (folder / "go").touch()
    window.wait_for("serve_requests")

    window.press("Reset")
    window.wait_gone("warm_up")
    window.wait_for("serve_requests")

    window.press("Explore")
    window.wait_for("What Was Checked")
    window.key("alt+Left")

    # A new verdict could move the row from under the pointer.
    window.press("Pause")
    window.wait_for("Paused")
    wait_until(lambda: not running("stakeout-probe"), "the probe to end")
    x, y, _, height = window.box("phases.py:7", "label")
    window.point(x + 20, y + height / 2, "click", "--repeat", 2, 1)
    window.wait_for("Line 7")
    window.key("alt+Left")

    window.press("Save as Report")
    _, report = wait_for_report(reports)
    assert report["functions"][0]["name"] == "serve_requests"
    assert report["processes"][0]["sampler"] == "probe"
    assert [process["pid"] for process in report["processes"]] == [target.pid]


def test_py_spy_stands_in_and_the_samples_stay_when_the_process_ends(desktop, target, folder):
    window = watch(desktop)
    window.choose("Options", "e")  # Everything So Far
    window.wait_gone("Last 15 seconds")

    def kill_the_probe():
        for pid in running("stakeout-probe"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return samplers()

    wait_until(kill_the_probe, "py-spy to take over")
    (folder / "go").touch()
    window.wait_for("serve_requests")
    target.kill()
    target.wait()
    window.wait_for("Ended")
    window.wait_for("warm_up")


def test_a_watched_process_can_be_recorded(desktop, target):
    reports = configure(desktop, duration=1)
    window = watch(desktop)
    window.choose("Options", "r")
    window.wait_for("What Was Checked")
    _, report = wait_for_report(reports)
    assert report["processes"][0]["status"] == "ok"
    assert report["functions"][0]["name"] == "warm_up"
