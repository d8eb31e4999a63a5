"""A result page in the real window."""

import subprocess

import pytest

from support.programs import wait_until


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
        self.view = wait_until(lambda: [n for n in self.views.walk(2) if n.name == title], title)[
            -1
        ]

    def show_evidence(self):
        self.window.key("alt+1")
        self.window.press("Show the Evidence")
        self.window.wait_for("Flame graph", "image")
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
