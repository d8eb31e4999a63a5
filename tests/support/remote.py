"""Hosts for alice: each is a real sshd on loopback, with its own processes, name and home."""

import functools
import itertools
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from support.programs import PYTHON, SOURCE, wait_until

KEYS = Path("/run/ssh-test")
CONFIG = Path("/etc/ssh/ssh_config")
PORTS = itertools.count(2201)


@functools.cache
def make_keys():
    KEYS.mkdir()
    os.makedirs("/run/sshd", exist_ok=True)
    for name in ("host", "id"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", KEYS / name], check=True
        )
    shutil.chown(KEYS / "id", "alice")
    (KEYS / "known_hosts").write_text(f"test {(KEYS / 'host.pub').read_text()}")
    for user in ("alice", "root"):
        subprocess.run(["usermod", "-p", "*", user], check=True)
    CONFIG.write_text(
        f"Host *\nHostName 127.0.0.1\nHostKeyAlias test\nUserKnownHostsFile {KEYS}/known_hosts\n"
        f"IdentityFile {KEYS}/id\nIdentityAgent none\nBatchMode yes\n"
        "KexAlgorithms curve25519-sha256\n"
    )


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Host:
    """`ssh NAME` leads to it. `setup` is shell code that runs first, in its mount namespace."""

    def __init__(self, name, setup=":"):
        make_keys()
        self.address = f"ssh:{name}"
        port = next(PORTS)
        CONFIG.write_text(f"Host {name}\nPort {port}\n{CONFIG.read_text()}")
        script = f"""set -e
            hostname {name}
            mount -t tmpfs -o mode=700,uid=$(id -u alice) home /run/home/alice
            mount -t tmpfs -o mode=700 home /root
            {setup}
            exec /usr/sbin/sshd -D -f /dev/null -h {KEYS}/host -o ListenAddress=127.0.0.1:{port} \
              -o PidFile=none -o AuthorizedKeysFile={KEYS}/id.pub -o StrictModes=no -o UsePAM=no"""
        self.outside = subprocess.Popen(
            [
                "unshare",
                "--pid",
                "--uts",
                "--fork",
                "--kill-child",
                "--mount-proc",
                "sh",
                "-c",
                script,
            ],
            stdin=subprocess.DEVNULL,
        )
        wait_until(lambda: is_listening(port), "sshd")
        (self.init,) = children_of(self.outside.pid)
        self.root = Path(f"/proc/{self.init}/root")
        self.home = self.root / "run/home/alice"

    def command(self, *argv, user="alice"):
        """The command line that runs a program there. Start it as root."""
        enter = ["nsenter", f"--target={self.init}", "--pid", "--mount", "--uts"]
        return [*enter, "setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups", *argv]

    def find(self, name):
        """The processes there with this name, by their ids here."""
        found = subprocess.run(
            ["pgrep", "--ns", str(self.init), "--nslist", "pid", "-x", name, "-r", "D,R,S,T,t"],
            capture_output=True,
        )
        return list(map(int, found.stdout.split()))

    def sessions(self):
        return [pid for pid in self.find("sshd") if pid != self.init]

    def close(self):
        os.kill(self.init, signal.SIGKILL)
        self.outside.wait()


def children_of(pid):
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True)
    return list(map(int, found.stdout.split()))


def start_ranks(spawn, ranks_by_host):
    """A job of four ranks, of which rank 3 is slow. On each host the pids count from 500."""
    script = SOURCE / "tests/host/workloads/rank.py"
    env = {"WORLD_SIZE": "4", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "29500"}
    started = []
    for host, ranks in ranks_by_host.items():
        loop = (
            "echo 499 >/proc/sys/kernel/ns_last_pid; "
            f"for rank in {' '.join(map(str, ranks))}; do RANK=$rank setpriv --reuid=alice "
            f"--regid=alice --clear-groups {PYTHON} {script} & done; wait"
        )
        command = host.command("sh", "-c", loop, user="root")
        started += len(ranks) * [spawn(*command, env=env, stdout=subprocess.PIPE)]
    assert all(each.stdout.readline() for each in started)
