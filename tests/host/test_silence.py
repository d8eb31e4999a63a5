"""Connections that neither answer nor end. Each test waits out a real time limit."""

import os
import signal
import subprocess

from support.programs import PYTHON, wait_until
from support.remote import children_of
from support.reports import OpenRecording, read_report
from support.targets import ASLEEP, running, start_python


def test_silent_host_is_given_up(new_host, spawn, folder):
    hosts = new_host("node1"), new_host("node2")
    for host in hosts:
        spawn(*host.command(PYTHON, "-c", ASLEEP), stdout=subprocess.PIPE).stdout.readline()
    options = [word for host in hosts for word in ("--host", host.address)]
    recording = OpenRecording(
        spawn, *options, "--match", "nap", output=folder, count=2, user="alice"
    )

    for pid in hosts[1].sessions():
        os.kill(pid, signal.SIGSTOP)
    wait_until(lambda: len(children_of(recording.process.pid)) == 1, "the app to give up", 120)
    wait_until(lambda: not hosts[1].find("py-spy"), "the agent to give up", 120)

    # More than the agent's limit has passed, and the other host is still being recorded.
    assert hosts[0].find("py-spy")
    recording.process.send_signal(signal.SIGINT)
    statuses = [p["status"] for p in read_report(recording.finish(expect=3))["processes"]]
    assert sorted(statuses) == ["host-lost", "ok"]


def test_hung_agent_is_killed(spawn, folder):
    recording = OpenRecording(spawn, "--pid", start_python(spawn).pid, output=folder)
    os.kill(*running("stakeout-agent"), signal.SIGSTOP)
    (process,) = read_report(recording.finish(expect=3))["processes"]
    assert process["status"] == "host-lost"
    assert "stopped answering" in recording.stderr
    wait_until(lambda: not running("stakeout-agent") + running("py-spy"), "the end")
