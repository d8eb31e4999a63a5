"""What a dump of many hosts costs, beside logging in to them."""

import json
import statistics
import subprocess
import time

import pytest
from support import remote
from support.programs import CLI, PYTHON, as_user

N_HOSTS, PER_HOST, ROUNDS = 64, 8, 3
WORKERS = f"""
import os, time
def nap(): print(flush=True); time.sleep(3600)
for _ in range({PER_HOST - 1}):
    if os.fork() == 0: break
nap()
"""


def seconds_of(*commands):
    """Runs them all at once. Also returns what the first printed."""
    began = time.monotonic()
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    children = [subprocess.Popen(each, **quiet, **as_user("alice")) for each in commands]
    outputs = [child.communicate()[0] for child in children]
    assert [child.returncode for child in children] == [0] * len(children)
    return time.monotonic() - began, outputs[0]


@pytest.fixture
def names(new_host, spawn):
    names = [f"node{number}" for number in range(N_HOSTS)]
    for name in names:
        job = spawn(*new_host(name).command(PYTHON, "-c", WORKERS), stdout=subprocess.PIPE)
        assert all(job.stdout.readline() for _ in range(PER_HOST))
    return names


def measure(names):
    logins = [["ssh", name, "true"] for name in names]
    dump = [CLI, "dump", "--json", "--match", "def nap", *(f"--host=ssh:{name}" for name in names)]
    rounds = []
    for _ in range(ROUNDS):
        (peer, _), (own, output) = seconds_of(*logins), seconds_of(dump)
        statuses = [process["status"] for process in json.loads(output)["processes"]]
        assert statuses == ["ok"] * N_HOSTS * PER_HOST
        rounds.append((own / peer, own, peer))
    ratio, own, peer = statistics.median_low(rounds)
    return ratio, f"{ratio:.1f}x ({own:.1f} s against {peer:.1f} s); at first {rounds[0][0]:.1f}x"


def test_a_dump_of_64_hosts(names):
    """The first round also copies the helpers. The other tests choose the cheapest key exchange."""
    cheapest = remote.CONFIG.read_text()
    remote.CONFIG.write_text(cheapest.replace("KexAlgorithms", "#"))
    ratio, words = measure(names)
    print(f"\nA dump against `true` on each host, with OpenSSH's defaults: {words}")
    remote.CONFIG.write_text(cheapest)
    print(f"With its cheapest key exchange: {measure(names)[1]}")
    assert ratio <= 3
