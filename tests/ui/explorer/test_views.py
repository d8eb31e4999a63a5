"""Drives each view of a result in the real window, with the pointer and the keyboard.

In the job, each of four ranks has 500 working samples and 500 parked ones. Rank 2 spends 300 of
them in `augment`, and the others 20.
"""

from support.folders import dump, make_job, put
from support.programs import wait_until
from support.result import Result, first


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
    window.wait_for("before.txt, line 21")


def test_only_a_dump_and_a_failure(desktop, folder):
    put(folder / "stuck/dump/pid-7.json", dump(7, "main;read_shard"))
    put(folder / "stuck/facts/pid-8.json", {"pid": 8, "outcome": "not-python"})
    window = desktop.open(folder / "stuck")
    window.wait_for("read_shard")
    window.wait_for("Process 8: No Python interpreter was found")
    assert not window.shows("Hottest Functions")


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
    x, y, _, height = window.box("Rank 0", "label")
    window.point(x + 20, y + 2 * height, "click", 1)
    result.expect("None were read from the chosen processes")


def test_in_a_crowd_the_timeline_and_the_heat_map_single_out_the_outlier(desktop, folder):
    window = desktop.open(make_job(folder / "job", ranks=40, slow=33))
    result = Result(window)
    window.wait_for("Ranks 0-32, 34-39", "label")
    for tabs, title, name, start in (
        ("4", "Timeline", "Timeline", "Rank 33 "),
        ("4", "Overview", "Heat map of processes and functions", "Rank 33:"),
    ):
        result.show(tabs, title)
        result.expect_drawn(name)
        (picture,) = first(result.view.walk(), name, "image")

        # Keys do nothing until a thread has filled the picture, and this pair can be repeated.
        def is_on_the_outlier(picture=picture, start=start):
            window.key("Up", "Down")
            return picture.description().startswith(start)

        wait_until(is_on_the_outlier, start)
