"""A host that answers well after the others, and has the slow rank."""

import subprocess
import time
from pathlib import Path

import pytest
from support.programs import CLI, PYTHON, cli, wait_until
from support.remote import make_keys, start_ranks
from support.reports import read_recording, read_report
from support.targets import ASLEEP

MISSING = "1 host is missing, and the cause may be there: node3."
WILL_JOIN = "node3 has not answered yet"


class Cluster:
    """A login to node3 hangs until it is woken."""

    def __init__(self, new_host, spawn, folder):
        self.spawn, self.folder = spawn, folder
        self.hosts = [new_host(f"node{number}") for number in (1, 2, 3)]
        self.late = self.hosts[2]
        start_ranks(spawn, dict(zip(self.hosts, [(0, 1), (2,), (3,)], strict=True)))
        (self.late.home / ".ssh").mkdir()
        (self.late.home / ".ssh/rc").write_text("until [ -e awake ]; do sleep 0.1; done\n")

    def wake(self):
        (self.late.home / "awake").touch()

    def start(self, command, *options):
        hosts = (f"--host={host.address}" for host in self.hosts)
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return self.spawn(CLI, command, *hosts, *options, user="alice", cwd=self.folder, **streams)


@pytest.fixture
def cluster(new_host, spawn, folder):
    return Cluster(new_host, spawn, folder)


def wait_for_line(process, words):
    assert any(words in line for line in process.stderr)


def finish(process, expect):
    out, errors = process.communicate(timeout=90)
    assert process.returncode == expect, errors
    return out, errors


def save(process, expect):
    """A watch that is ended by SIGTERM saves its history."""
    return Path(finish(process, expect)[0].splitlines()[-1])


def test_it_is_named_in_each_verdict_while_it_is_silent(cluster):
    recording = cluster.start("record", "--match", "rank.py", "--duration", 3)
    watch = cluster.start("watch", "--match", "rank.py")
    dump = cluster.start("dump", "--match", "rank.py")

    out, errors = finish(dump, expect=3)
    assert MISSING in out and "node3 was left out" in errors
    report = save(recording, expect=3)
    assert MISSING in (report / "report.md").read_text()
    assert MISSING in cli("analyze", report, expect=None).stdout
    watch.terminate()
    for each in report, save(watch, expect=3):
        verdict = read_report(each)["verdict"]
        assert verdict["state"] != "no-problem" and verdict["summary"].endswith(MISSING)


def test_it_joins_a_recording_and_a_watch(cluster):
    by_match = cluster.start("record", "--match", "rank.py", "--duration", 0)
    by_job = cluster.start("record", "--job", "node1/500", "--duration", 0)
    watch = cluster.start("watch", "--match", "rank.py")
    for each in by_match, by_job, watch:
        wait_for_line(each, WILL_JOIN)
    cluster.wake()
    wait_for_line(watch, "node3 has joined.")
    wait_until(lambda: len(cluster.late.find("stakeout-probe")) == 3, "the probes")
    time.sleep(3)  # what the finding is made of

    for each in by_match, by_job, watch:
        each.terminate()
    for each in by_match, by_job, watch:
        report = save(each, expect=0)
        content = read_report(report)
        assert [process["total"] > 0 for process in content["processes"]] == [True] * 4
        assert "missing" not in content["verdict"]["summary"]
        assert [abs(host["clock_offset"]) < 5 for host in read_recording(report)["hosts"]] == [
            True
        ] * 3
        assert ("straggler", ["node3/500"]) in [(f["kind"], f["ids"]) for f in content["findings"]]


def test_it_is_waited_for_when_asked_or_needed(cluster, spawn):
    assert spawn(
        *cluster.late.command(PYTHON, "-c", ASLEEP), stdout=subprocess.PIPE
    ).stdout.readline()
    asked = cluster.start("dump", "--match", "rank.py", "--wait-for-hosts")
    needed = cluster.start("dump", "--match", "def nap")
    finish(cluster.start("dump", "--match", "rank.py"), expect=3)

    time.sleep(0.5)  # Their grace may end a little later.
    cluster.wake()
    assert "missing" not in finish(asked, expect=0)[0] and "nap" in finish(needed, expect=0)[0]


def test_a_dead_host_is_named_beside_this_machine(spawn):
    assert spawn(PYTHON, "-c", ASLEEP, stdout=subprocess.PIPE).stdout.readline()
    make_keys()
    output = cli(
        "dump", "--host=local", "--host=ssh:ssh://closed:1", "-m", "def nap", expect=3
    ).stdout
    assert "the cause may be there: closed_1." in output
