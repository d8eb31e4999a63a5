"""The same faults in other shapes, on real recordings."""

import os
import shutil
import signal
import time

import pytest
from support.findings import analyze, only, problems, record_findings, start
from support.programs import PYTHON, SOURCE, cli_json, record, wait_until
from support.reports import OpenRecording, read_report

LINKS = ["barrier", "pipe", "queue", "socket"]
FAULTS = {
    "compute": ("straggler", "refine_mesh"),
    "sleep": ("straggler", "await_licence"),
    "subprocess": ("straggler", "compress_tiles"),
    "stuck": ("hang", "open_archive"),
}
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "-n", 3]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("link", LINKS)
def test_one_of_four_with_and_without_facts(spawn, folder, link, fault):
    pids = start(spawn, "peers.py", link, fault, 4, 2)
    report = record("--job", pids[0], "--duration", 3, output=folder)
    kind, function = FAULTS[fault]
    assert problems(analyze(report)) == [(kind, [pids[2]], function)]

    shutil.copytree(report / "raw", folder / "bare/raw")
    assert problems(analyze(folder / "bare")) == [(kind, [pids[2]], function)]


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize(("size", "culprits"), [(2, [1]), (8, [3, 6]), (4, [0])])
def test_other_numbers(spawn, folder, link, size, culprits):
    pids = start(spawn, "peers.py", link, "compute", size, ",".join(map(str, culprits)))
    expected = ("straggler", [pids[each] for each in culprits], "refine_mesh")
    # Of two peers whose wait has no frame, either could be the slow one. The rule then says nothing
    # at times, as often as bench_accuracy.py measures, but it must not blame the other.
    allowed = [[expected], []] if (link, size) == ("socket", 2) else [[expected]]
    assert problems(record_findings(folder, pids, seconds=3)) in allowed


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("size", [2, 4])
def test_healthy_peers(spawn, folder, link, size):
    pids = start(spawn, "peers.py", link, "log", size, 0)
    report = record("--job", pids[0], "--duration", 3, output=folder)
    assert problems(analyze(report)) == []
    for part in ("raw", "dump"):
        shutil.copytree(report / part, folder / part / part)
        assert problems(analyze(folder / part)) == []


@pytest.mark.parametrize("link", ["barrier", "socket"])
def test_a_peer_that_exits_during_the_recording(spawn, folder, link):
    pids = start(spawn, "peers.py", link, "exit", 4, 2)
    recording = OpenRecording(spawn, "--job", pids[0], output=folder, count=4)
    time.sleep(0.5)
    os.kill(pids[2], signal.SIGUSR1)
    time.sleep(3)
    recording.process.send_signal(signal.SIGINT)
    findings = read_report(recording.finish())["findings"]
    assert problems(findings) == [("hang", [pids[2]], None)]


@pytest.mark.parametrize(("link", "size", "culprit"), [("pipe", 3, 0), ("queue", 2, 1)])
def test_a_stuck_hub_and_a_stuck_half(spawn, folder, link, size, culprit):
    pids = start(spawn, "peers.py", link, "stuck", size, culprit)
    assert problems(record_findings(folder, pids)) == [("hang", [pids[culprit]], "open_archive")]


@pytest.mark.parametrize(
    ("fault", "function"),
    [("none", None), ("straggler", "rebuild_neighbours"), ("hang", "read_restart")],
)
def test_mpi(spawn, folder, fault, function):
    pids = start(spawn, "mpi.py", fault, launcher=MPIRUN)
    expected = [(fault, [pids[1]], function)] if function else []
    assert problems(record_findings(folder, pids, seconds=4)) == expected


def test_a_cpu_recording_of_a_sleeper_says_that_it_only_waited(spawn, folder):
    findings = record_findings(folder, start(spawn, "service.py", "sleeper"), "--mode", "cpu")
    assert [each["kind"] for each in findings] == ["idle"]
    assert "%" not in only(findings, "idle")["summary"]


@pytest.mark.parametrize(("fault", "kind"), [("compute", "straggler"), ("stuck", "hang")])
def test_cpu_recordings_of_peers(spawn, folder, fault, kind):
    pids = start(spawn, "peers.py", "barrier", fault, 4, 2)
    findings = record_findings(folder, pids, "--mode", "cpu", seconds=3)
    assert problems(findings) == [(kind, [pids[2]], FAULTS[fault][1])]


def test_the_demo(spawn, folder):
    def find_ranks():
        listed = [each for job in cli_json("list")["jobs"] for each in job["processes"]]
        ranks = [each["pid"] for each in listed if each["role"] == "rank"]
        return len(ranks) == 4 and ranks

    spawn(PYTHON, SOURCE / "data/demo/demo_train.py", stdin=-1)
    findings = record_findings(folder, wait_until(find_ranks, "the ranks"), seconds=5)
    assert (findings[0]["kind"], findings[0]["ranks"]) == ("straggler", [2])
    assert len(problems(findings)) == 1
