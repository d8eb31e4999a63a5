"""The dump page, on a real job of four ranks with one stuck."""

import fcntl
import subprocess

import pytest
from support.programs import PYTHON, SOURCE, cli_json, wait_until
from support.reports import read_recording
from support.window_jobs import configure, select, wait_for_report

SECRET = "sesame-42"
TASKS = """\
import asyncio, ctypes

ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)

async def handle(gate):
    await gate.wait()

async def main():
    gate = asyncio.Event()
    tasks = [asyncio.create_task(handle(gate)) for _ in range(12)]
    await asyncio.sleep(0)
    print(flush=True)
    await asyncio.gather(*tasks)

asyncio.run(main())
"""


@pytest.fixture
def ranks(spawn, folder):
    with open(folder / "barrier", "w") as barrier:
        fcntl.flock(barrier, fcntl.LOCK_EX)
        children = [
            spawn(
                *(PYTHON, SOURCE / "tests/record/workloads/stuck.py", barrier.name),
                env={"RANK": str(rank), "WORLD_SIZE": "4"},
                stdout=subprocess.PIPE,
            )
            for rank in range(4)
        ]
        assert all(child.stdout.readline() for child in children)
        yield children


def dump(desktop):
    window = desktop.open()
    select(window, "stuck.py")
    window.key("d")
    window.wait_for("Rank 3 in read_shard")
    return window


def group_titles(window):
    return [
        text
        for text in window.texts("label")
        if text.startswith("Rank") and not set(text) & set(".:") and " in " in text
    ]


def clipboard():
    return subprocess.run(["xclip", "-o", "-sel", "clip"], capture_output=True, text=True).stdout


def test_stuck_rank_comes_first_and_the_dump_opens_again(desktop, ranks):
    reports = configure(desktop)
    window = dump(desktop)
    window.wait_for("Ranks 0-2 are in all_reduce; rank 3 is in read_shard.")
    titles = ["Rank 3 in read_shard", "Ranks 0-2 in all_reduce"]
    wait_until(lambda: group_titles(window) == titles, titles)
    assert not window.shows(SECRET)
    window.wait_for("waits on ")
    window.wait_for("barrier")
    window.wait_for("flock(")

    window.key("ctrl+f")
    window.type("ALL_reduce")
    wait_until(lambda: group_titles(window) == titles[1:], "the search")
    window.press("Copy as Text")
    wait_until(lambda: "rank 3 is in `read_shard`" in clipboard(), "the copied text")
    assert "\nRanks 0-2 in all_reduce\n" in clipboard() and "\nRank 3 in" not in clipboard()

    window.key("ctrl+s")
    saved, report = wait_for_report(reports)
    assert [process["pid"] for process in report["processes"]] == [child.pid for child in ranks]
    window.quit()
    desktop.open(saved).wait_for("Rank 3 in read_shard")


def test_locals_are_shown_once_and_not_saved(desktop, ranks):
    reports = configure(desktop)
    window = dump(desktop)
    window.choose("Options", "l")
    window.press("Show Variables")
    window.wait_for(SECRET)

    window.press("Save as Report")
    window.press("Save Without")
    saved, _ = wait_for_report(reports)
    assert not any(SECRET.encode() in file.read_bytes() for file in saved.rglob("*.*"))

    window.wait_for("Result Menu")
    window.wait_for_focus()
    window.key("alt+Left")
    window.wait_for(SECRET)
    window.press("Take Stacks Again")
    window.wait_gone(SECRET)
    window.wait_for("Rank 3 in read_shard")


def test_suspended_tasks_with_their_lines_and_the_verdict(desktop, spawn, folder):
    (folder / "tasks.py").write_text(TASKS)
    assert spawn(PYTHON, folder / "tasks.py", stdout=subprocess.PIPE).stdout.readline()
    window = desktop.open()
    select(window, "tasks.py")
    window.key("d")
    window.wait_for("12 suspended tasks")
    window.wait_for("await gate.wait()")
    verdict = cli_json("dump", "--match", "tasks.py", "--json")["verdict"]["summary"]
    window.wait_for(verdict.replace("`", ""))


def test_the_setting_saves_arguments(desktop, ranks):
    reports = configure(desktop, save_arguments=True)
    dump(desktop).press("Save as Report")
    saved, _ = wait_for_report(reports)
    assert read_recording(saved)["options"]["save_arguments"]


def test_processes_that_ended_are_named(desktop, ranks):
    window = dump(desktop)
    ranks[0].kill()
    ranks[0].wait()
    window.key("r")
    window.wait_for("Ranks 1-2 in all_reduce")
    window.wait_for(str(ranks[0].pid))

    for child in ranks:
        child.kill()
        child.wait()
    window.key("r")
    window.wait_for("No Stacks Were Read")
