"""A job on a real Slurm of one node, reached directly and through a login node."""

import os
import subprocess
from pathlib import Path

import pytest
from support.programs import BUILD, PYTHON, as_user, cli, cli_json, record, wait_until
from support.reports import read_report
from support.targets import running

STATE = Path("/run/slurm-test")
CONFIG = f"""
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={STATE}/munge/socket
StateSaveLocation={STATE}/state
SlurmdSpoolDir={STATE}/spool
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
"""

# Slurm resolves no name while it has one address, and must not see the machine's control groups.
START = f"""set -e
mkdir -p {STATE}/munge {STATE}/state {STATE}/spool
hostname localhost
ip addr add 127.0.0.2/8 dev lo
mount -t tmpfs tmpfs /sys/fs/cgroup
echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
cd {STATE}/munge
mungekey -c -k key
munged --force --key-file $PWD/key --socket $PWD/socket --pid-file $PWD/pid --log-file $PWD/log \
  --seed-file $PWD/seed
slurmctld
slurmd -N localhost
"""


def as_alice(*argv, env=None):
    return subprocess.check_output(argv, text=True, cwd="/", **as_user("alice", env)).strip()


@pytest.fixture(scope="module")
def job():
    """The first task of an array, whose four ranks use all the node's CPUs."""
    os.makedirs("/etc/slurm", exist_ok=True)
    Path("/etc/slurm/slurm.conf").write_text(CONFIG)
    subprocess.run(["sh", "-c", START], check=True)
    wait_until(lambda: "idle" in as_alice("sinfo"), "the node")
    script = f"srun {PYTHON} -c 'import time; time.sleep(600)'"
    options = "--parsable", "--array=1-2", "-n4", "-J", "a|b", "-o", "/dev/null", "--wrap", script
    number = as_alice("sbatch", *options)
    wait_until(lambda: cli("list").stdout.count("time.sleep") >= 4, "the ranks")
    return f"{number}_1"


@pytest.mark.parametrize("login", ["", "@login"])
def test_job_is_listed_and_recorded(job, new_host, folder, login):
    if login:
        new_host("login")
    options = "--host", f"slurm:{job}{login}"
    jobs = cli_json("list", *options, user="alice")["jobs"]
    (ranks,) = (each["processes"] for each in jobs if each["kind"] == "slurm")
    assert [(p["host"], p["rank"]) for p in ranks] == [("localhost", rank) for rank in range(4)]

    report = record(
        *options, "--job", ranks[0]["pid"], "--duration", 1, output=folder, user="alice"
    )
    assert [p["total"] > 0 for p in read_report(report)["processes"]] == [True] * 4
    wait_until(lambda: not running("stakeout-agent"), "the agent to end")
    wait_until(lambda: "stakeout" not in as_alice("squeue", "--steps"), "its step to end")


def test_job_that_does_not_run(job):
    waiting = f"slurm:{job[:-1]}2"
    assert "is not running" in cli("list", "--host", waiting, user="alice", expect=1).stderr
    assert "Invalid job id" in cli("list", "--host", "slurm:999", user="alice", expect=1).stderr


def test_jobs_are_offered(job):
    as_alice(BUILD / "tests/host/host-fleet", "-p", "/slurm/jobs", env={"STAKEOUT_TEST_JOB": "a|b"})
