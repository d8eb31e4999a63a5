"""How build-aux gets packages and py-spy, and counts tests. The tests have no network, so the
package managers are stand-ins that note how they were called."""

import json
import shutil
import subprocess

import pytest
from support.programs import PYTHON, SOURCE, as_user

BASIC_TOOLS = "sh id env sort grep tail cat mkdir dirname chmod ln rm"


class Machine:
    """Alice's machine, with only the programs that a test gives it."""

    def __init__(self, folder):
        self.home = folder
        self.bin = folder / "bin"
        self.bin.mkdir()
        self.bin.chmod(0o777)
        for name in BASIC_TOOLS.split():
            (self.bin / name).symlink_to(shutil.which(name))

    def add(self, name, body):
        (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.bin / name).chmod(0o755)

    def add_noted(self, name, body):
        self.add(name, f'echo "{name} $*" >>"$HOME/calls"\n{body}')

    def calls(self):
        path = self.home / "calls"
        return path.read_text().splitlines() if path.exists() else []

    def run(self, line):
        return subprocess.run(
            ["/bin/sh", "-euc", f"top={SOURCE}; . $top/build-aux/common.sh; {line}"],
            capture_output=True,
            text=True,
            **as_user("alice", {"PATH": str(self.bin), "HOME": str(self.home)}),
        )


def writes_py_spy(folder):
    program = f'"{folder}/py-spy"'
    return f'mkdir -p "{folder}"; echo "echo py-spy 0.4.3" >{program}; chmod 775 {program}'


@pytest.fixture
def machine(folder):
    return Machine(folder)


@pytest.mark.parametrize("version", ["0.4.2", "0.4.10", "1.0.0"])
def test_a_new_enough_py_spy_is_used(machine, version):
    machine.add("py-spy", f"echo py-spy {version}")
    machine.add_noted("uv", "")
    assert machine.run("need_py_spy").returncode == 0
    assert machine.calls() == []


def test_an_old_py_spy_is_passed_over(machine):
    machine.add("py-spy", "echo py-spy 0.3.14")
    machine.add_noted("uv", writes_py_spy("$UV_TOOL_BIN_DIR"))
    result = machine.run('need_py_spy; echo "$STAKEOUT_PY_SPY"')
    assert result.stdout == f"{machine.home}/.local/bin/py-spy\n"
    assert machine.calls() == ["uv tool install --force py-spy>=0.4.2"]


def test_installers_are_tried_in_order_until_one_works(machine):
    for name in ("uv", "pipx", "pip", "conda"):
        machine.add_noted(name, "echo no route to the index; exit 1")
    machine.add_noted("micromamba", writes_py_spy("$5/bin"))

    result = machine.run("need_py_spy; py-spy --version")

    assert result.stdout == "py-spy 0.4.3\n"
    assert [call.split()[0] for call in machine.calls()] == ["uv", "pipx", "pip", "micromamba"]
    assert "That did not work: no route to the index" in result.stderr
    assert (machine.home / ".local/bin/py-spy").stat().st_mode & 0o022 == 0


def test_pipx_comes_from_the_distribution_if_there_is_no_installer(machine):
    machine.add("pipx-to-be", writes_py_spy("$PIPX_BIN_DIR"))
    machine.add_noted("apt-get", 'ln -sf pipx-to-be "$HOME/bin/pipx"')
    machine.add("sudo", 'exec "$@"')
    assert machine.run("need_py_spy; py-spy --version").stdout == "py-spy 0.4.3\n"
    assert machine.calls()[-1].endswith(" pipx")


def test_when_no_installer_works_it_says_what_to_do(machine):
    machine.add("pip", "exit 1")
    result = machine.run("need_py_spy")
    assert result.returncode == 1
    assert "Put version 0.4.2 or newer on PATH" in result.stderr


def test_only_missing_packages_are_installed_through_sudo_after_saying_so(machine):
    (machine.bin / "dpkg-query").symlink_to(shutil.which("dpkg-query"))
    machine.add("sudo", 'echo sudo >&2; exec "$@"')
    machine.add_noted("apt-get", "")

    assert machine.run("need_packages 'dash coreutils'").stderr == ""
    result = machine.run("need_packages 'dash not-there'")

    assert result.stderr.splitlines() == ["Installing with apt, as root: not-there", "sudo", "sudo"]
    assert machine.calls()[-1] == "apt-get -q install -y --no-install-recommends not-there"


def test_other_distributions_are_told_the_packages(machine):
    result = machine.run('need_packages "$build_packages"')
    assert result.returncode == 1
    assert "dnf install" in result.stderr and "libadwaita-devel" in result.stderr


TAP = "1..3\nok 1 /a\nok 2 /b # SKIP\nok 3 /c\n"


@pytest.mark.parametrize(
    ("programs", "steps", "closing", "status"),
    [
        ([("OK", TAP), ("OK", "...\n3 passed in 0.1s\n")], [], "5 passed, 0 failed", 0),
        (
            [("FAIL", "2 failed, 4 passed, 1 error in 61.0s (0:01:01)\n")],
            [],
            "4 passed, 3 failed",
            1,
        ),
        ([("FAIL", "ok 1 /a\nnot ok 2 /b\n")], ["tests"], "1 passed, 1 failed", 1),
        ([("ERROR", TAP), ("TIMEOUT", "..")], ["tests"], "2 passed, 2 failed", 1),
        ([("OK", TAP)], ["ruff"], "2 passed, 1 failed", 1),
        ([], ["tests"], "0 passed, 1 failed", 1),
        ([], [], "0 passed, 0 failed", 1),
    ],
)
def test_the_closing_line_counts_cases(folder, programs, steps, closing, status):
    log = folder / "log.json"
    entries = [{"name": "t", "result": result, "stdout": output} for result, output in programs]
    log.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    result = subprocess.run(
        [PYTHON, SOURCE / "build-aux/count_tests.py", "--logs", log, "--failed-steps", *steps],
        capture_output=True,
        text=True,
    )
    assert (result.stdout.splitlines()[-1], result.returncode) == (closing, status)
