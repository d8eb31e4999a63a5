"""Other hosts, through the real ssh and sshd."""

import fcntl
import os
import select
import shutil
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest
from support.agent import STK, frame, pack_fields
from support.locales import speaking
from support.programs import (
    AGENT,
    CLI,
    PROBE,
    PY_SPY,
    PYTHON,
    as_user,
    cli,
    cli_json,
    wait_until,
)
from support.remote import KEYS, children_of, start_ranks
from support.reports import OpenRecording, process_state, read_recording, read_report
from support.targets import ASLEEP, running, write_script

NO_PY_SPY = "mount -t tmpfs none /usr/local"
BROKEN_PY_SPY = "mount --bind {folder}/py-spy /usr/local/bin/py-spy"
OWN_AGENT = f"mount -t tmpfs none /usr/libexec; cp {AGENT} /usr/libexec"
OWN_SUDOERS = (
    "cp -a /etc/sudoers.d /run/home/alice/.s; mount --bind /run/home/alice/.s /etc/sudoers.d"
)


def start_on(host, spawn, user="alice"):
    assert spawn(
        *host.command(PYTHON, "-c", ASLEEP, user=user), stdout=subprocess.PIPE
    ).stdout.readline()


def dump_on(host, *args, **kwargs):
    return cli("dump", "--host", host.address, "--match", "nap", *args, user="alice", **kwargs)


@pytest.fixture
def job(new_host, spawn):
    """Four ranks on two hosts. Gives the hosts, and the options that reach them."""
    hosts = new_host("node1"), new_host("node2")
    start_ranks(spawn, dict(zip(hosts, [(0, 1), (2, 3)], strict=True)))
    return hosts, [word for host in hosts for word in ("--host", host.address)]


def test_straggler_is_named_with_its_host(job, spawn, folder):
    _, options = job
    (listed,) = cli_json("list", *options, user="alice")["jobs"]
    places = [(p["host"], p["pid"], p["rank"]) for p in listed["processes"]]
    assert places == [("node1", 500, 0), ("node1", 501, 1), ("node2", 500, 2), ("node2", 501, 3)]

    recording = OpenRecording(
        spawn, *options, "--job", "node1/500", output=folder, count=4, user="alice"
    )
    recording.wait_for("main", ticks=300, count=4)
    report = recording.stop()
    finding = read_report(report)["findings"][0]
    assert (finding["kind"], finding["ids"]) == ("straggler", ["node2/501"])
    assert "node2" in finding["summary"]
    assert all((report / f"raw/{host}/pid-{pid}.svg").exists() for host, pid, _ in places)
    assert [abs(host["clock_offset"]) < 5 for host in read_recording(report)["hosts"]] == [True] * 2


def test_cut_connection_spares_the_rest(job, spawn, folder):
    (_, lost), options = job
    recording = OpenRecording(
        spawn, *options, "--match", "rank.py", output=folder, count=4, user="alice"
    )
    recording.wait_for("main", ticks=100, count=4)
    for pid in lost.sessions():
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not lost.find("py-spy") + lost.find("stakeout-agent"), "the far end")
    os.killpg(recording.process.pid, signal.SIGINT)
    report = recording.finish(expect=3)

    outcomes = {p["id"]: p["status"] for p in read_report(report)["processes"]}
    assert outcomes == {
        "node1/500": "ok",
        "node1/501": "ok",
        "node2/500": "host-lost",
        "node2/501": "host-lost",
    }
    for process in read_report(report)["processes"]:
        assert process["sampler"] == "probe" and process["seconds"] >= 1
    assert "node2" in (report / "report.md").read_text() and "node2" in recording.stderr


@pytest.fixture
def terminal():
    """The end to type into, and the options that start a program in its foreground."""
    ours, theirs = os.openpty()
    yield ours, {"stdin": theirs, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)}
    os.close(ours)
    os.close(theirs)


@pytest.fixture
def ssh_config():
    """Sets alice's own options."""
    path = Path("/run/home/alice/.ssh/config")
    path.parent.mkdir()
    yield path.write_text
    shutil.rmtree(path.parent)


@pytest.mark.parametrize(
    ("number", "shared"), [(signal.SIGHUP, False), (signal.SIGTERM, False), (signal.SIGINT, True)]
)
def test_signal_in_a_terminal_keeps_the_samples(
    new_host, spawn, folder, terminal, ssh_config, number, shared
):
    host = new_host("node1")
    start_on(host, spawn)
    if shared:
        ssh_config(f"ControlPath {folder}/master\n")
        spawn("ssh", "-MN", "node1", user="alice")
        wait_until((folder / "master").exists, "the shared connection")
    recording = OpenRecording(
        spawn, "--host", host.address, "--match", "nap", output=folder, user="alice", **terminal[1]
    )
    os.killpg(recording.process.pid, number)
    assert read_report(recording.finish())["total"] > 0


def wait_for_passphrase_prompt(ours):
    seen = b""
    while b"passphrase" not in seen:
        assert select.select([ours], [], [], 60)[0], seen
        seen += os.read(ours, 1024)
    wait_until(lambda: process_state(os.tcgetpgrp(ours)) == "S", "ssh to read")


@pytest.fixture
def asking(new_host, spawn, folder, terminal, ssh_config):
    """A listing of two hosts, for each of which ssh asks for the passphrase of a key."""
    for name in "node1", "node2":
        start_on(new_host(name), spawn)
    key = KEYS / "id"
    plain = key.read_bytes()
    locked = shutil.copy(key, folder)
    subprocess.run(["ssh-keygen", "-qp", "-a1", "-N", "open sesame", "-f", locked], check=True)
    key.write_bytes(Path(locked).read_bytes())
    ssh_config("BatchMode no\n")
    command = CLI, "list", "--host", "ssh:node1", "--host", "ssh:node2"
    yield spawn(*command, user="alice", stdout=subprocess.PIPE, **terminal[1])
    key.write_bytes(plain)


def test_ssh_asks_in_the_terminal_for_one_host_at_a_time(asking, terminal):
    for _ in range(2):
        wait_for_passphrase_prompt(terminal[0])
        os.write(terminal[0], b"open sesame\n")
    output = asking.communicate(timeout=60)[0]
    assert asking.returncode == 0 and b"node1" in output and b"node2" in output


@pytest.mark.parametrize("by_key", [True, False])
def test_interrupt_at_the_prompt_of_ssh(asking, terminal, by_key):
    wait_for_passphrase_prompt(terminal[0])
    if by_key:
        os.write(terminal[0], b"\x03")
    else:
        asking.terminate()
    assert asking.wait(20) == 1
    wait_until(lambda: not running("ssh"), "ssh to end")
    assert termios.tcgetattr(terminal[0])[3] & termios.ECHO


def test_ending_the_process_group_keeps_the_samples(new_host, spawn, folder):
    host = new_host("node1")
    start_on(host, spawn)
    recording = OpenRecording(
        spawn, "--host", host.address, "--match", "nap", output=folder, user="alice"
    )
    os.killpg(recording.process.pid, signal.SIGTERM)
    assert read_report(recording.finish())["total"] > 0


def test_files_are_copied_once_and_checked(new_host, spawn):
    host = new_host("bare", NO_PY_SPY)
    start_on(host, spawn)
    assert "nap" in dump_on(host).stdout

    cache = host.home / ".cache/stakeout"
    (agent,), (py_spy,) = cache.glob("*/stakeout-agent"), cache.glob("*/bin/py-spy")
    inode = py_spy.stat().st_ino
    agent.write_bytes(b"damaged")
    assert "nap" in dump_on(host).stdout
    assert agent.read_bytes() == AGENT.read_bytes() and py_spy.stat().st_ino == inode
    assert agent.with_name("stakeout-probe").read_bytes() == PROBE.read_bytes()
    assert cache.stat().st_mode & 0o777 == 0o700


def test_py_spy_that_others_can_change_is_not_copied(new_host, spawn, folder):
    host = new_host("bare", f"{NO_PY_SPY}; mount -t tmpfs tmp /tmp")
    start_on(host, spawn)
    shutil.chown(shutil.copy(PY_SPY, folder), "carol")
    errors = dump_on(host, "--native", env={"PATH": f"{folder}:/usr/bin"}, expect=1).stderr
    assert "py-spy is not installed on bare" in errors
    assert not list(host.home.glob(".cache/stakeout/*/bin/py-spy"))


@pytest.mark.parametrize(
    ("setup", "words"),
    [
        ("mount -o remount,noexec /run/home/alice", "noexec"),
        ("mount -o remount,size=64k /run/home/alice", "Make room"),
        ("mount --bind {folder}/uname /usr/bin/uname", "(riscv128)"),
        (f"{BROKEN_PY_SPY}; mount --bind {{folder}}/uname /usr/bin/uname; {OWN_AGENT}", "GLIBC_9"),
    ],
)
def test_unfit_host_says_what_to_install(new_host, spawn, folder, setup, words):
    write_script(folder / "uname", "echo riscv128")
    write_script(folder / "py-spy", "echo version GLIBC_9 not found >&2; exit 1")
    host = new_host("unfit", setup.format(folder=folder))
    start_on(host, spawn)
    errors = dump_on(host, expect=1).stderr
    assert words in errors and "unfit" in errors and "install" in errors.lower()


OLD = """[ "$1" = --version ] && echo py-spy 0.3.14 && exit
echo Error: Failed to find a python interpreter in the .data section >&2; exit 1"""


@pytest.mark.parametrize("code", [OLD, "echo version GLIBC_9 not found >&2; exit 1"])
def test_our_copy_is_preferred_to_an_old_or_broken_py_spy(new_host, spawn, folder, code):
    write_script(folder / "py-spy", code)
    host = new_host("dated", BROKEN_PY_SPY.format(folder=folder))
    start_on(host, spawn)
    assert "nap" in dump_on(host).stdout
    assert list(host.home.glob(".cache/stakeout/*/bin/py-spy"))


def test_a_recent_py_spy_is_not_replaced(new_host, spawn):
    host = new_host("recent")
    start_on(host, spawn)
    assert "nap" in dump_on(host).stdout
    assert not list(host.home.glob(".cache/stakeout/*/bin/py-spy"))


@pytest.mark.parametrize(("version", "kept"), [("0.4.1", False), ("0.4.2", True), ("0.10.0", True)])
def test_the_bundled_copy_is_preferred_to_an_old_one_in_path(version, kept):
    own = write_script(Path("/run/home/alice/bin/py-spy"), f"echo py-spy {version}")
    said = subprocess.run(
        [AGENT, "--fallback", PY_SPY],
        input=frame(STK.REQUEST_HELLO, 1),
        stdout=subprocess.PIPE,
        **as_user("alice", {"PATH": str(own.parent)}),
    ).stdout
    assert (bytes(own) in said, bytes(PY_SPY) in said) == (kept, not kept)


def test_py_spy_from_pipx_is_found_although_it_is_not_in_path(folder):
    own = write_script(folder / ".local/bin/py-spy", "echo py-spy 0.4.2")
    env = {"PATH": "/nowhere", "HOME": str(folder)}
    hello = frame(STK.REQUEST_HELLO, 1)
    said = subprocess.run(
        [AGENT], input=hello, stdout=subprocess.PIPE, **as_user("alice", env)
    ).stdout
    assert bytes(own) in said


def test_read_only_home(new_host, spawn):
    host = new_host("pod", "mount -o remount,ro /run/home/alice; mount -t tmpfs tmp /tmp")
    start_on(host, spawn)
    assert "nap" in dump_on(host).stdout


def test_sudoers_line_is_suggested_only_for_installed_files(new_host, spawn):
    host = new_host("server", OWN_SUDOERS)
    start_on(host, spawn, user="root")
    errors = dump_on(host, "--elevate", expect=1).stderr
    assert "Log in there as root" in errors and "NOPASSWD" not in errors

    installed = Path(shutil.copy(AGENT, "/usr/libexec"))
    try:
        rule = dump_on(host, "--elevate", expect=1).stderr.strip().rpartition("there: ")[2]
        assert rule == f"alice ALL=(root) NOPASSWD: {installed} --py-spy /usr/local/bin/py-spy"
        (host.root / "etc/sudoers.d/stakeout").write_text(f"{rule}\n")
        assert "nap" in dump_on(host, "--elevate").stdout
    finally:
        installed.unlink()


def test_interrupt_at_the_prompt_ends_it_although_a_host_is_unlocked(new_host, spawn, folder):
    host = new_host("node1", OWN_SUDOERS)
    (host.root / "etc/sudoers.d/stakeout").write_text("alice ALL=(root) NOPASSWD: ALL\n")
    start_on(host, spawn)
    write_script(folder / "pkexec", "exec /bin/sleep 600")
    process = spawn(
        *(CLI, "record", "--elevate", "--host", host.address, "--host", "local"),
        *("--match", "nap", "--duration", 0, "--output", folder),
        user="alice",
        env={"PATH": f"{folder}:{os.environ['PATH']}"},
    )
    wait_until(lambda: running("sleep"), "the prompt")
    wait_until(lambda: len(host.find("stakeout-agent")) == 2, "sudo")
    time.sleep(0.5)  # Nothing shows when its greeting has arrived.
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 1


def test_root_login_and_one_machine_reached_twice(new_host, spawn):
    host = new_host("server")
    start_on(host, spawn, user="root")
    assert "nap" in dump_on(host, "--host", "ssh:root@server").stdout
    jobs = cli_json("list", "--host", host.address, "--host", "ssh:root@server", user="alice")
    assert [len(job["processes"]) for job in jobs["jobs"]] == [1]


def test_unreachable_host_is_named(new_host, spawn):
    host = new_host("server")
    start_on(host, spawn)
    result = dump_on(host, "--host", "ssh:ssh://closed:1", expect=3)
    assert "nap" in result.stdout and "closed_1" in result.stderr and "refused" in result.stderr


def test_a_saved_host_error_is_english_in_every_language(new_host, spawn, folder):
    host = new_host("server")
    start_on(host, spawn)
    options = "--host", "ssh:ssh://closed:1", "--output", folder
    result = dump_on(host, *options, env=speaking("de_DE"), expect=3)
    assert "Prozess" in result.stdout
    (report,) = folder.iterdir()
    (error,) = (each["error"] for each in read_recording(report)["hosts"] if each.get("error"))
    assert error.startswith("Could not connect to closed_1") and "The message was: ssh" in error


def test_a_tool_that_fails_on_the_login_node_is_named(new_host, folder):
    write_script(folder / "squeue", "echo no controller >&2; exit 1")
    new_host("login", f"mount -t tmpfs bin /usr/local/bin; cp {folder}/squeue /usr/local/bin")
    errors = cli("list", "--host", "slurm:7@login", user="alice", expect=1).stderr
    assert "“squeue” failed" in errors and "no controller" in errors
    errors = cli("list", "--host", "slurm:7@ssh://closed:1", user="alice", expect=1).stderr
    assert "“ssh” failed" in errors


def test_process_in_a_container_is_read_from_its_host(new_host, spawn):
    start_on(new_host("container"), spawn)
    assert "nap" in cli("dump", "--match", "def nap").stdout


def test_what_a_login_prints_is_passed_over(folder):
    write_script(folder / "ssh", "printf 'Welcome\\n\\377 no newline'; exec sh")
    env = {"PATH": f"{folder}:{os.environ['PATH']}"}
    assert cli_json("list", "--host", "ssh:chatty", env=env)["jobs"]


@pytest.mark.parametrize(
    "sent",
    [
        b"x" * 2_000_000,
        b"\nstakeout-send ../../etc/passwd\n",
        STK.GREETING + b"\xff" * 100,
        STK.GREETING + frame(STK.REPLY_HOST, 77),
        STK.GREETING + frame(STK.REPLY_HOST, 1, b"\x01\xff\xff\x00\x00"),
        STK.GREETING + frame(STK.REPLY_DATA, 1, pack_fields([(STK.TAG_DATA, b"x")])),
    ],
    ids=range(6),
)
def test_nonsense_from_a_host_ends_its_connection(folder, sent):
    (folder / "sent").write_bytes(sent)
    write_script(folder / "ssh", f"cat {folder}/sent; exec cat >/dev/null")
    env = {"PATH": f"{folder}:{os.environ['PATH']}"}
    assert "odd" in cli("list", "--host", "ssh:odd", env=env, expect=1).stderr


def test_connections_are_opened_in_parallel_with_a_bound(spawn, folder):
    write_script(folder / "ssh", "exec sleep 600")
    options = [word for number in range(20) for word in ("--host", f"ssh:node{number}")]
    process = spawn(CLI, "list", *options, env={"PATH": f"{folder}:{os.environ['PATH']}"})
    wait_until(lambda: len(running("sleep")) == 8, "eight connections")
    assert len(children_of(process.pid)) == 8
    process.terminate()
    process.wait(60)
    wait_until(lambda: not running("sleep"), "the connections to be given up")
