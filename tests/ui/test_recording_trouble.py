"""Recordings that are refused, cut short or cannot be saved."""

import signal

from support.chooser import choose, chooser_schemas
from support.programs import PY_SPY, PYTHON, wait_until
from support.targets import write_script
from support.window_jobs import (
    configure,
    select,
    settings_file,
    start_script,
    wait_for_report,
)


def record_until_stopped(desktop, spawn, folder):
    reports = configure(desktop, duration=0)
    target = start_script(spawn, folder, "serve.py")
    window = desktop.open(env=chooser_schemas(folder))
    select(window, "serve.py")
    window.key("Return")
    window.wait_for("Sampling", "label")
    wait_until(lambda: not window.shows("Recording 0:00"), "the first second")
    return window, target, reports


def test_without_py_spy_it_records_and_dumps(desktop, spawn, folder):
    configure(desktop, duration=1)
    start_script(spawn, folder, "serve.py")
    window = desktop.open(env={"PATH": str(folder)})
    window.wait_for("“pipx install py-spy” installs it")
    select(window, "serve.py")
    for key, sign in (("d", "thread MainThread: "), ("Return", "Where the Time Goes")):
        window.key(key)
        window.wait_for(sign)
        window.wait_for("native frames and local variables cannot be had")
        window.key("alt+Left")
        window.wait_gone(sign)
    (folder / "py-spy").symlink_to(PY_SPY)
    window.press("Check Again")
    window.wait_gone("py-spy was not found")


def test_quitting_asks_and_keeps_the_samples(desktop, spawn, folder):
    window, target, reports = record_until_stopped(desktop, spawn, folder)
    window.key("q")
    window.press("Cancel")
    window.wait_gone("Stop Recording?")
    assert window.shows("Sampling", "label")
    window.action("quit")
    window.press("Stop and Quit")
    assert window.process.wait(60) == 0
    assert wait_for_report(reports)[1]["total"] > 0
    assert target.poll() is None


def test_a_result_that_cannot_be_written_is_saved_elsewhere(desktop, spawn, folder):
    window, _, reports = record_until_stopped(desktop, spawn, folder)
    reports.rename(desktop.home / "moved")
    reports.touch()
    window.key("Escape")
    window.wait_for("Could Not Save the Report")
    window.key("alt+Left")
    window.wait_for("Discard the Recording?")
    window.press("Cancel")
    window.press("Save Elsewhere")
    choose("Save Report In", f"{folder}/")
    saved, report = wait_for_report(folder)
    assert report["total"] > 0
    wait_until(lambda: saved.name in settings_file(desktop).read_text(), "it to open")
    window.wait_for("crunch_numbers")


def test_a_process_that_cannot_be_paused(desktop, spawn, folder):
    reports = configure(desktop, blocking=True)
    target = start_script(spawn, folder, "serve.py")
    window = desktop.open()
    select(window, "serve.py")
    target.send_signal(signal.SIGSTOP)
    window.key("Return")
    window.wait_for("Nothing Was Recorded")
    assert not list(reports.glob("*"))
    window.key("Return")
    window.wait_gone("Nothing Was Recorded")


def test_a_refusal_before_the_start_leaves_no_waiting_rows(desktop, spawn, folder):
    py_spy = write_script(folder / "py-spy", f'exec {PY_SPY} "$@"')
    configure(desktop, duration=150, py_spy=str(py_spy), native=True)
    start_script(spawn, folder, "serve.py")
    py_spy.chmod(0o777)
    window = desktop.open()
    select(window, "serve.py")
    assert window.shows("Record for 150 s")
    window.key("Return")
    window.wait_for("Nothing Was Recorded")
    assert window.shows("another user can change") and not window.shows("Attaching")


def test_a_command_that_outlasts_its_recording(desktop, folder):
    configure(desktop, duration=1)
    script, done = folder / "long.py", folder / "done"
    script.write_text(f"import os, time\nwhile not os.path.exists('{done}'): time.sleep(0.05)\n")
    window = desktop.open()
    window.key("ctrl+n")
    window.wait_for_focus("Record a Command")
    window.type(f"{PYTHON} {script}")
    window.key("Return")
    window.wait_for("The command is still running")
    done.touch()
    window.wait_for("The command ended with exit status 0")
    assert not window.shows("still running")
