"""A job on a real Slurm of one node, reached directly and through a login node."""

from pathlib import Path

import pytest
from support import slurm
from support.programs import BUILD, PYTHON, cli, cli_json, record, wait_until
from support.reports import read_report
from support.slurm import as_alice
from support.targets import running, write_script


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


def test_a_number_never_leads_into_another_task_of_its_array(job):
    """An array's last task gets the array's own number."""
    as_alice("scancel", job.partition("_")[0])
    script = f"{PYTHON} -c 'import time; time.sleep(600)' task $SLURM_JOB_ID"
    array = as_alice("sbatch", "--parsable", "--array=1-5", "-o", "/dev/null", "--wrap", script)

    def running_tasks():
        lines = as_alice("squeue", "-h", "-t", "R", "-j", array, "-o", "%i %A").splitlines()
        return dict(line.split() for line in lines)

    def entered(name):
        """The job that the agent runs in, as a py-spy of that host sees it."""
        cli("list", "--host", f"slurm:{name}", "--py-spy", py_spy, user="alice")
        return as_alice("cat", note)

    note = "/run/home/alice/entered"
    py_spy = write_script(Path("/run/slurm-test/py-spy"), f"echo $SLURM_JOB_ID >{note}")
    wait_until(lambda: len(running_tasks()) == 4, "four tasks, with the last one waiting")
    errors = cli("list", "--host", f"slurm:{array}", user="alice", expect=1).stderr
    assert "is an array" in errors and f"slurm:{array}_" in errors

    as_alice("scancel", f"{array}_4")
    wait_until(lambda: array in running_tasks().values(), "the last task")
    for label, number in running_tasks().items():
        assert (entered(label), entered(number)) == (number, number)

    def listed(*hosts):
        jobs = cli_json("list", *(f"--host={host}" for host in hosts), user="alice")["jobs"]
        commands = (p["command"] for each in jobs for p in each["processes"])
        return {command[-1] for command in commands if "task" in command}

    # They share the node, and --match must not pick the others.
    wait_until(lambda: len(listed("local")) == 4, "the tasks to start Python")
    first = running_tasks()[f"{array}_1"]
    assert listed(f"slurm:{array}") == {array}
    assert listed(f"slurm:{array}", f"slurm:{array}_1") == {array, first}
