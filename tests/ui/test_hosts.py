"""Other machines in the window, through a real sshd."""

import pytest
from support import remote
from support.programs import PYTHON, wait_until
from support.window_jobs import WORKLOAD, configure, settings_file, wait_for_report


@pytest.fixture
def node():
    host = remote.Host("node1")
    yield host
    host.close()


def test_add_record_and_remember_a_host(desktop, spawn, folder, node):
    reports = configure(desktop, "alice", duration=1)
    (folder / "far.py").write_text(WORKLOAD)
    spawn(*node.command(PYTHON, folder / "far.py"))
    window = desktop.open(user="alice")
    window.action("hosts")
    window.wait_for("Add a Host")
    window.type("-v")
    window.key("Return")
    window.wait_gone("As for ssh")
    window.key("ctrl+a")
    window.type("node1")
    window.key("Return")
    window.wait_for("far.py", "label")
    assert "hosts=['ssh:node1']" in settings_file(desktop, "alice").read_text()
    window.key("Escape")
    window.quit()

    window = desktop.open(user="alice")
    window.wait_for("node1", "label")
    window.action("search", "'far.py node1'")
    window.action("record")
    (process,) = wait_for_report(reports)[1]["processes"]
    assert (process["host"], process["status"]) == ("node1", "ok")


def test_an_unreachable_host_is_shown_and_can_be_removed(desktop):
    remote.Host("nowhere").close()
    configure(desktop, "alice", hosts=["ssh:nowhere"])
    window = desktop.open(user="alice")
    window.wait_for("Could not list the processes of ssh:nowhere")
    window.action("hosts")
    window.wait_for("Connection refused")
    window.press("Remove")
    window.wait_gone("ssh:nowhere")
    assert "nowhere" not in settings_file(desktop, "alice").read_text()


def test_verbose_shows_the_programs_of_the_window(desktop):
    window = desktop.open("--verbose")
    wait_until(lambda: "stakeout-agent #1 started: " in window.log.read_text(), "the agent")
    window.quit()
    assert "stakeout-agent #1 exited with 0" in window.log.read_text()
