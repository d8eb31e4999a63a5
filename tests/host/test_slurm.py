"""A job on a real Slurm of one node, reached directly and through a login node."""

import pytest
from support import slurm
from support.programs import BUILD, PYTHON, cli, cli_json, record, wait_until
from support.reports import read_report
from support.slurm import as_alice
from support.targets import running


@pytest.fixture(scope="module")
def job():
    """The first task of an array, whose four ranks use all the node's CPUs."""
    slurm.start()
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
