"""Run by test_yama.py in a virtual machine, in this order: scope 3 lasts until a restart."""

from pathlib import Path

import pytest
from support import polkit
from support.manual import example, shell
from support.programs import PYTHON, cli, record
from support.reports import read_report
from support.targets import start_python
from support.window_jobs import configure, start_script, wait_for_report

SCOPE = Path("/proc/sys/kernel/yama/ptrace_scope")
BUSY = "import time\nend = time.time() + 8\nwhile time.time() < end: pass"
# The processor is emulated, so the window alone can take over a minute to open.
SLOW = 300


@pytest.fixture(autouse=True)
def only_in_the_guest():
    assert Path("/proc/sys/kernel/hostname").read_text() == "guest\n"
    polkit.start()


@pytest.fixture
def target(spawn):
    return start_python(spawn, user="bob")


def dump(target, *options, **kwargs):
    return cli("dump", "--pid", target.pid, *options, **({"user": "bob"} | kwargs))


def assert_no_command_starts(folder, words, user):
    command = PYTHON, "-c", f"open('{folder}/started', 'w')"
    result = cli("record", "--output", folder, "--", *command, user=user, expect=1)
    assert words in result.stderr and not list(folder.iterdir())


def test_scope_1_refuses_until_the_manual_is_followed(target):
    SCOPE.write_text("1")
    assert "sudo sysctl kernel.yama.ptrace_scope=0" in dump(target, expect=1).stderr
    assert "nap" in dump(target, "--elevate").stdout

    Path("/etc/sudoers.d/bob").write_text("bob ALL=(root) NOPASSWD: ALL\n")
    shell(example("docs/permissions.md", "sudo sysctl"), user="bob")
    assert "nap" in dump(target).stdout
    SCOPE.write_text("1")
    shell("sysctl -p /etc/sysctl.d/60-ptrace.conf")
    assert SCOPE.read_text() == "0\n"


def test_scope_1_allows_a_command_and_an_invitation(spawn, folder):
    SCOPE.write_text("1")
    report = record("--rate", 10, "--", PYTHON, "-c", BUSY, output=folder, user="bob")
    assert read_report(report)["total"] > 0
    script = f'{PYTHON} -c "$0"; {PYTHON} -c "$0"'
    report = record("--rate", 10, "--", "sh", "-c", script, BUSY, output=folder, user="bob")
    assert [process["total"] > 0 for process in read_report(report)["processes"]] == [True, True]
    assert "<module>" in dump(start_script(spawn, folder, "serve.py", user="bob")).stdout


def test_scope_1_in_the_window(desktop, target):
    SCOPE.write_text("1")
    reports = configure(desktop, "bob", duration=3, rate=10)
    window = desktop.open(user="bob", timeout=SLOW)
    window.wait_for("Needs permission", timeout=SLOW)
    window.action("search", f"'{target.pid}'")
    window.action("record")
    window.wait_for("sudo sysctl kernel.yama.ptrace_scope=0", timeout=SLOW)
    window.press("Authenticate")
    saved, report = wait_for_report(reports, timeout=SLOW)
    assert (report["functions"][0]["name"], saved.owner()) == ("nap", "bob")
    window.wait_for("What Was Checked", timeout=SLOW)


def test_scope_2_needs_root(spawn, target, folder):
    SCOPE.write_text("2")
    assert_no_command_starts(folder, "Start the command yourself", "bob")
    invited = start_script(spawn, folder, "serve.py", user="bob")
    assert "ptrace_scope is 2" in dump(invited, expect=1).stderr
    assert "nap" in dump(target, "--elevate").stdout


def test_scope_3_refuses_root(target, folder):
    SCOPE.write_text("3")
    assert "a password will not help" in dump(target, user=None, expect=1).stderr
    assert_no_command_starts(folder, "ptrace_scope is 3", None)
