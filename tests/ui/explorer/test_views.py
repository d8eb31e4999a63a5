"""Drives each view of a result in the real window, with the pointer and the keyboard.

In the job, each of four ranks has 500 working samples and 500 parked ones. Rank 2 spends 300 of
them in `augment`, and the others 20.
"""

import json
import subprocess
import time

import pytest
from support.folders import add_process, dump, make_job, put
from support.programs import PYTHON, record, wait_until


def first(nodes, name, role):
    return [n for n in nodes if n.name == name and n.role == role][:1]


class Result:
    """Reads only the view in front, since reading a whole window is slow."""

    def __init__(self, window):
        self.window = window
        window.resize(1280, 800)
        window.wait_for("What Was Checked")
        window.key("alt+2")
        self.graph = self.view = window.wait_for("Flame graph", "image")
        while self.view.name != "Graph":
            self.view = self.view.parent
        self.views = self.view.parent.parent

    def show(self, tabs, title):
        """Presses Alt and each digit of `tabs`."""
        self.window.key(*(f"alt+{tab}" for tab in tabs))
        self.view = [n for n in self.views.walk(2) if n.name == title][-1]

    def show_evidence(self):
        self.window.key("alt+1")
        self.window.press("Show the Evidence")
        self.show("", "Graph")

    def text(self):
        return "|".join(n.name for n in self.view.walk() if n.role == "label")

    def expect(self, *texts):
        """Wait until these labels and cells follow one another."""
        wanted = "|".join(texts)
        try:
            wait_until(lambda: wanted in self.text(), wanted)
        except AssertionError:
            pytest.fail(f"{wanted} is not in {self.text()}\n{self.window.log.read_text()}")

    def picture(self, name):
        node = wait_until(lambda: first(self.view.walk(), name, "image"), name)[0]
        wait_until(lambda: node.box()[2] > 100, "its size")
        return node.box()

    def expect_drawn(self, name):
        x, y, width, height = self.picture(name)
        count = ["import", "-window", self.window.id, "-crop", f"{width}x{height}+{x}+{y}"]
        count += ["-format", "%k", "info:"]
        wait_until(lambda: int(subprocess.check_output(count)) > 20, f"colours in {name}")


def test_from_the_answer_through_every_view(desktop, folder):
    window = desktop.open(make_job(folder / "job"))
    result = Result(window)
    result.expect("all_reduce", "52.0%", "forward", "30.0%", "augment", "18.0%")
    result.expect_drawn("Flame graph")
    window.key("ctrl+f")
    window.type("forw")
    result.expect("Matches: 30.0%")
    window.key("Return", "Escape")
    result.expect("forward (model.py) · 30.0% in total (600 samples)")

    result.show_evidence()
    result.expect("augment (train.py) · 60.0% in total (300 samples), 60.0% own")
    window.key("Up", "Return")
    result.expect("all", "<module>", "step")
    assert result.graph.description().startswith("step (train.py) · 100.0%")

    result.show("3", "Table")
    result.expect("augment", "60.0%", "60.0%", "3.00 s", "3.00 s", "train.py:41")
    result.expect("Total", "augment", "60.0%", "forward", "30.0%", "all_reduce", "10.0%")

    result.show("22", "Call Tree")
    result.expect("step", "0.0%", "100.0%", "0.00 s", "5.00 s")
    result.expect("augment", "60.0%")
    window.key("Left")
    wait_until(lambda: "augment" not in result.text(), "the row to close")

    result.show("44", "Overview")
    result.expect("Rank 2", "MainThread", "12.5%", "5.00 s", "2.50 s")
    result.expect_drawn("Heat map of processes and functions")

    result.show("5", "Compare")
    result.expect("Rank 2 against the others")
    result.expect("augment", "+56.0 pt", "4.0%", "60.0%")

    result.show("22", "SVG")
    result.expect_drawn("Flame graph from the SVG file")

    result.show("44", "Timeline")
    result.expect("Times are approximate")
    x, y, width, _ = result.picture("Timeline")
    window.point(x + width * 0.7, y + 200, "mousedown", 1)
    window.point(x + width * 0.8, y + 200)
    window.point(x + width * 0.8 + 1, y + 200, "mouseup", 1)
    result.show("22", "Graph")
    wait_until(lambda: any(f"({n} samples)" in result.text() for n in (50, 51)), "a tenth")

    window.press("Show only pool_0")
    result.expect("_worker", "100.0%")


def test_comparing_with_a_damaged_file_says_so(desktop, folder):
    before, after = folder / "before.txt", folder / "after.txt"
    before.write_text("main;work 50\n" * 20 + "main;cut\n")
    after.write_text("main;work 50\n" * 20)
    window = desktop.open()
    window.action("compare", repr((str(before), str(after))))
    window.wait_for("Only Part of the Recording Is Compared")
    assert window.shows("before.txt, line 21")


def test_source_in_a_calm_job(desktop, folder):
    script = folder / "work.py"
    script.write_text("def work():\n    cheap()\n    costly()\n")
    stacks = {f"work@{script}:3": 60, f"work@{script}:2": 20, "gone@/absent/a.py:1": 20}
    add_process(folder / "job", 10, stacks)
    window = desktop.open(folder / "job", dark=True)
    window.wait_for("80% of the working time")
    window.wait_for("costly()")
    result = Result(window)
    result.show("33", "Source")
    result.expect("The profile does not say where the program ran")
    result.expect("Line 3 in work: 60.0%\nLine 2 in work: 20.0%")
    window.press("It Is the Same File")
    result.expect(str(script), "Line 3: 60.0%")
    window.key("ctrl+f")
    window.type("gone")
    window.key("Return")
    result.expect("“/absent/a.py” was not found")
    result.expect("Line 1 in gone: 20.0%")


def test_source_has_shares_only_on_the_file_that_ran(desktop, spawn, folder):
    script, older = folder / "work.py", folder / "older.py"
    text = "import time\ndef work():\n    print(flush=True); time.sleep(99)\nwork()\n"
    older.write_text("\n\n" + text)
    script.write_text(text)
    time.sleep(1)
    child = spawn(PYTHON, script, stdout=subprocess.PIPE)
    child.stdout.readline()

    def expect(report, text):
        window = desktop.open(report)
        result = Result(window)
        result.show("33", "Source")
        result.expect(text)
        assert ("Line 3: " in result.text()) == text.startswith("Line")
        window.quit()

    report = record("--pid", child.pid, "--duration", 1, output=folder)
    expect(report, "Line 3: 100.0%")
    facts = report / f"facts/pid-{child.pid}.json"
    put(facts, json.loads(facts.read_text()) | {"host": "another"})
    expect(report, "The program ran on another computer")

    # Before the recording begins, and by a file whose time of modification is earlier still.
    older.rename(script)
    expect(record("--pid", child.pid, "--duration", 1, output=folder), "This file has changed")


def test_only_a_dump_and_a_failure(desktop, folder):
    put(folder / "stuck/dump/pid-7.json", dump(7, "main;read_shard"))
    put(folder / "stuck/facts/pid-8.json", {"pid": 8, "outcome": "not-python"})
    window = desktop.open(folder / "stuck")
    window.wait_for("read_shard")
    texts = "|".join(window.texts("label"))
    assert "Process 8: No Python interpreter was found" in texts
    assert "Hottest Functions" not in texts


def test_a_calm_verdict_admits_what_is_missing(desktop, folder):
    script = folder / "work.py"
    script.write_text("work()\n")
    job = folder / "job"
    stacks = {f"{name}@{script}:1": 40 for name in ("read", "work", "write")}
    add_process(job, 10, stacks, container="docker 0123", threads=[])
    for pid in range(20, 45):
        put(
            job / f"facts/pid-{pid}.json", {"pid": pid, "outcome": "failed", "detail": f"no. {pid}"}
        )
    for pid in (12, 13):
        put(job / f"facts/pid-{pid}.json", {"pid": pid, "outcome": "not-python"})
    put(desktop.home / "config-None/stakeout/meanings.txt", b"nonsense\n")
    window = desktop.open(job)
    window.wait_for("Nothing looks wrong in what could be read.")
    window.wait_for("Processes 12-13: No Python interpreter was found")
    window.wait_for("And 6 more.")
    window.wait_for("meanings.txt")
    result = Result(window)
    result.show("33", "Source")
    result.expect("The program ran in a container")


def test_stacks_follow_the_chosen_process(desktop, folder):
    job = make_job(folder / "job")
    for rank in range(1, 4):
        pid = 100_000 - 20 * rank
        put(job / f"dump/pid-{pid}.json", dump(pid, "main;augment" if rank == 2 else "main;meet"))
    window = desktop.open(job)
    result = Result(window)
    result.show("444", "Stacks")
    result.expect("Ranks 1, 3 in meet")
    result.show_evidence()
    result.show("4", "Stacks")
    wait_until(lambda: "3 in meet|" not in result.text(), "the other ranks to go")
    result.expect("Rank 2 in augment")
    # On the thumbnail under the name, since newer GTK measures from inside the window's frame.
    x, y, _, height = window.wait_for("Rank 0", "label").box()
    window.point(x + 20, y + 2 * height, "click", 1)
    result.expect("None were read from the chosen processes")


def test_the_timeline_is_by_rank_and_a_crowded_heat_map_starts_on_the_outlier(desktop, folder):
    window = desktop.open(make_job(folder / "job", ranks=40, slow=33))
    result = Result(window)
    window.wait_for("Ranks 0-32, 34-39", "label")
    for tabs, title, name, start in (
        ("4", "Timeline", "Timeline", "Rank 1 "),
        ("4", "Overview", "Heat map of processes and functions", "Rank 33:"),
    ):
        result.show(tabs, title)
        result.expect_drawn(name)
        window.key("Down")
        (picture,) = first(result.view.walk(), name, "image")
        assert wait_until(picture.description, "a description").startswith(start)
