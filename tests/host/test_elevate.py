"""Root's processes, through the real pkexec and polkitd."""

import fcntl
import os
import pty
import select
import shutil
import signal
import subprocess
import termios
from pathlib import Path

import pytest
from support import polkit
from support.programs import AGENT, BUILD, CLI, PY_SPY, as_user, cli, cli_json, record, wait_until
from support.reports import OpenRecording, find_job, process_state, read_recording, read_report
from support.targets import compile_to, running, start_python, write_script


@pytest.fixture(autouse=True)
def authority():
    polkit.start()
    polkit.take_requests()


@pytest.fixture
def target(spawn):
    return start_python(spawn).pid


def in_path(folder):
    return {"PATH": f"{folder}:{PY_SPY.parent}"}


def test_four_processes_with_one_authorisation(spawn, folder):
    pids = [start_python(spawn).pid for _ in range(4)]
    options = [word for pid in pids for word in ("--pid", pid)]
    report = record("--elevate", "--duration", 1, *options, output=folder, user="bob")

    assert polkit.take_requests() == [polkit.ACTION]
    assert {p["pid"] for p in read_report(report)["processes"] if p["total"] > 0} == set(pids)
    assert {path.owner() for path in (report, *report.rglob("*"))} == {"bob"}
    assert read_recording(report)["options"]["elevated"]


def test_unlocking_fills_in_the_list(spawn):
    pid = start_python(spawn, env={"RANK": "1", "WORLD_SIZE": "2"}).pid
    assert find_job(pid, user="bob")["processes"][0]["rank"] is None
    jobs = cli_json("list", "--elevate", user="bob")["jobs"]
    assert [p["rank"] for job in jobs for p in job["processes"] if p["pid"] == pid] == [1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_stop_keeps_the_samples(target, spawn, folder, number):
    recording = OpenRecording(spawn, "--elevate", "--pid", target, output=folder, user="bob")
    os.killpg(recording.process.pid, number)
    report = recording.finish()
    assert read_report(report)["total"] > 0 and report.owner() == "bob"


def test_killing_the_app_leaves_nothing_of_roots(target, spawn, folder):
    recording = OpenRecording(
        spawn, "--elevate", "--blocking", "--pid", target, output=folder, user="bob"
    )
    recording.process.kill()
    wait_until(lambda: not running("stakeout-agent") + running("py-spy"), "the end")
    wait_until(lambda: process_state(target) == "S", "the target to run")


@pytest.mark.parametrize(
    ("user", "words"), [("carol", "denied"), ("alice", "authentication agent")]
)
def test_refusal_leaves_nothing_behind(target, spawn, folder, user, words):
    command = CLI, "record", "--elevate", "--pid", target, "--output", folder
    process = spawn(*command, user=user, stderr=subprocess.PIPE, text=True)
    assert words in process.communicate()[1] and process.returncode == 1
    assert not list(folder.iterdir())
    wait_until(lambda: not running("stakeout-agent") + running("pkexec"), "the end")


def test_password_in_a_terminal(target, spawn):
    ours, theirs = pty.openpty()
    process = spawn(
        *(CLI, "dump", "--elevate", "--pid", target),
        user="alice",
        stdin=theirs,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    seen = b""
    while b"Password:" not in seen:
        assert select.select([ours], [], [], 60)[0], seen
        seen += os.read(ours, 1024)
    wait_until(lambda: not termios.tcgetattr(theirs)[3] & termios.ECHO, "a hidden prompt")
    os.write(ours, f"{polkit.PASSWORD}\n".encode())
    assert b"Stakeout" in seen and b"nap" in process.communicate(timeout=60)[0]
    wait_until(lambda: not running("pkttyagent"), "the prompt to end")


def test_uninstalled_agent_uses_the_generic_action(target, folder):
    for part, program in ("bin", CLI), ("libexec", AGENT):
        (folder / part).mkdir()
        shutil.copy(program, folder / part)
    command = [folder / "bin/stakeout-cli", "dump", "--elevate", "--pid", str(target)]
    assert b"nap" in subprocess.check_output(command, **as_user("bob"))
    assert polkit.take_requests() == ["org.freedesktop.policykit.exec"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (None, "pkexec is not installed"),
        ("exit 126", "dismissed"),
        ("exit 127", "denied"),
        ("echo 'Error getting authority' >&2; exit 127", "Error getting authority"),
    ],
)
def test_each_failure_of_pkexec_has_its_message(folder, code, words):
    if code:
        write_script(folder / "pkexec", code)
    assert words in cli("list", "--elevate", user="bob", env=in_path(folder), expect=1).stderr


def test_waiting_for_the_password_can_be_cancelled(spawn, folder):
    write_script(folder / "pkexec", "exec /bin/sleep 600")
    process = spawn(CLI, "list", "--elevate", user="bob", env=in_path(folder))
    wait_until(lambda: running("sleep"), "the prompt")
    process.terminate()
    assert process.wait(60) == 1
    wait_until(lambda: not running("sleep"), "the prompt to end")


def test_untrusted_py_spy_is_refused_before_the_prompt(folder):
    py_spy = write_script(folder / "bin/py-spy", f'exec {PY_SPY} "$@"')
    shutil.chown(py_spy.parent, "carol")
    errors = cli("list", "--elevate", "--py-spy", py_spy, user="bob", expect=1).stderr
    assert f"another user can change {py_spy.parent}." in errors
    assert polkit.take_requests() == []


def test_script_in_place_of_py_spy_is_refused_before_the_prompt(folder):
    py_spy = write_script(folder / "bin/py-spy", f'exec {PY_SPY} "$@"')
    errors = cli("list", "--elevate", "--py-spy", py_spy, user="bob", expect=1).stderr
    assert "it is a script" in errors and polkit.take_requests() == []


@pytest.fixture
def yama(folder):
    """Shows a scope that the kernel does not enforce."""
    subprocess.run(["mount", "-t", "tmpfs", "kernel", "/proc/sys/kernel"], check=True)
    os.mkdir("/proc/sys/kernel/yama")
    yield lambda scope: Path("/proc/sys/kernel/yama/ptrace_scope").write_text(f"{scope}\n")
    subprocess.run(["umount", "/proc/sys/kernel"], check=True)


def test_sysctl_is_offered_only_where_it_helps(spawn, target, folder, yama):
    refusing = write_script(folder / "py-spy", "echo 'Permission Denied: Try' >&2; exit 1")
    own = start_python(spawn, user="bob").pid
    for scope, pid, words in (2, own, "is 2"), (3, own, "is 3"), (1, target, "another user"):
        yama(scope)
        errors = cli(
            "dump", "--pid", pid, "--sampler", "py-spy", "--py-spy", refusing, user="bob", expect=1
        ).stderr
        assert words in errors and ("sysctl" in errors) == (scope == 2)


def test_container_without_the_capability(spawn):
    pid = start_python(spawn, user="alice").pid
    command = ["setpriv", "--bounding-set=-sys_ptrace", CLI, "dump", "--pid", str(pid)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "CAP_SYS_PTRACE" in result.stderr


def test_fleet(target, folder):
    """The window's side: locking, idling, and agents that die."""
    code = r"""#include <stdio.h>
        int main () { fputs ("Permission Denied: Try\n", stderr); return 1; }"""
    env = {
        "STAKEOUT_TEST_TARGET": str(target),
        "STAKEOUT_TEST_REFUSING_PY_SPY": str(compile_to(folder / "py-spy", code=code)),
    }
    subprocess.run(BUILD / "tests/host/host-fleet", check=True, **as_user("bob", env))
    wait_until(lambda: not running("stakeout-agent"), "the agents to end")
