"""Opening and saving through the file chooser."""

import pytest
from support.chooser import choose, chooser_schemas
from support.folders import analyze, make_job
from support.programs import wait_until
from support.window_jobs import configure, select, settings_file, start_script, wait_for_report


@pytest.fixture
def open_window(desktop, folder):
    return lambda *args: desktop.open(*args, env=chooser_schemas(folder))


@pytest.fixture
def blocked_window(desktop, spawn, folder, open_window):
    """A process is selected, and a file lies where the reports folder should be."""
    configure(desktop, duration=1).touch()
    start_script(spawn, folder, "serve.py")
    window = open_window()
    select(window, "serve.py")
    return window


def test_a_profile_is_opened_and_exported(open_window, folder):
    (folder / "stacks.txt").write_text("main;chosen_here 500\n")
    window = open_window()
    window.key("ctrl+shift+o")
    choose("Open Profile", folder / "stacks.txt")
    window.wait_for("chosen_here")
    window.key("alt+2")
    window.wait_for("Hottest Functions")
    window.choose("Result Menu", "s")
    choose("Export", folder / "graph.svg", "s")
    window.wait_for("Saved “graph.svg”")
    assert analyze(folder / "graph.svg")["functions"][0]["name"] == "chosen_here"


def test_a_bad_reports_folder_is_replaced_before_recording(blocked_window, desktop, folder):
    blocked_window.key("Return")
    blocked_window.wait_for("Cannot Save Reports There")
    blocked_window.key("Return")
    choose("Reports Folder", f"{folder}/")
    assert wait_for_report(folder)[1]["total"] > 0
    blocked_window.wait_for("What Was Checked")
    assert f"reports-folder='{folder}'" in settings_file(desktop).read_text()


def test_a_dump_that_cannot_be_written_is_saved_elsewhere(blocked_window, folder):
    blocked_window.key("d")
    blocked_window.wait_for("crunch_numbers")
    blocked_window.key("ctrl+s")
    blocked_window.wait_for("Report Not Saved")
    blocked_window.press("Save Elsewhere")
    choose("Choose a Folder for the Report", f"{folder}/")
    saved, _ = wait_for_report(folder)
    assert list(saved.glob("dump/*.json"))
    blocked_window.wait_for("Result Menu")


def test_recent_forgets_only_what_is_gone(desktop, folder):
    damaged, gone = folder / "damaged.json", folder / "gone.json"
    damaged.write_text("{")
    configure(desktop, recent_reports=[damaged.as_uri(), gone.as_uri()])
    window = desktop.open(damaged)
    window.wait_for("Could Not Open")
    window.action("open", repr(str(gone)))
    wait_until(lambda: gone.name not in settings_file(desktop).read_text(), "it to be forgotten")
    assert damaged.name in settings_file(desktop).read_text()


def test_two_recordings_of_one_job_are_told_apart(desktop, folder):
    sides = tuple(str(make_job(folder / name)) for name in ("monday", "tuesday"))
    window = desktop.open()
    window.action("compare", repr(sides))
    window.wait_for("From “monday” to “tuesday”")


def test_a_location_may_be_in_the_home_folder(desktop, folder):
    (folder / "stacks.txt").write_text("main;typed_here 500\n")
    window = desktop.open(env={"HOME": str(folder)})
    window.wait_for("Python process", "label")
    window.key("ctrl+l")
    window.wait_for_focus("Open Location")
    window.type("~/stacks.txt")
    window.key("Return")
    window.wait_for("typed_here")
