"""Jobs on a real Slurm of three nodes, reached directly and through a login node."""

import subprocess
from pathlib import Path

import pytest
from support import slurm
from support.programs import BUILD, CLI, PYTHON, cli, cli_json, record, wait_until
from support.reports import read_report
from support.slurm import as_alice
from support.targets import running, write_script

SLEEPER = f"{PYTHON} -c 'import time; time.sleep(600)'"


@pytest.fixture(scope="module", autouse=True)
def cluster():
    slurm.start()


@pytest.fixture(autouse=True)
def empty_queue():
    yield
    slurm.cancel_all()


def wait_for_sleepers(count):
    def sleepers():
        jobs = cli_json("list")["jobs"]
        return sum("time.sleep" in " ".join(p["command"]) for j in jobs for p in j["processes"])

    wait_until(lambda: sleepers() >= count, "the tasks")


def places(address, **kwargs):
    jobs = cli_json("list", "--host", address, user="alice", **kwargs)["jobs"]
    return [[(p["host"], p["rank"]) for p in job["processes"]] for job in jobs]


@pytest.fixture
def job():
    """The first task of an array, which takes all the CPUs for its three ranks."""
    number = slurm.submit(f"srun {SLEEPER}", "--array=1-2", "-N3", "--exclusive", "-J", "a|b")
    wait_for_sleepers(3)
    return f"{number}_1"


ONE_ON_EACH = [("node1", 0), ("node2", 1), ("node3", 2)]


@pytest.mark.parametrize("login", ["", "@login"])
def test_job_is_listed_and_recorded(job, new_host, folder, login):
    if login:
        new_host("login")
    address = f"slurm:{job}{login}"
    assert places(address) == [ONE_ON_EACH]

    options = "--host", address, "--match", "time.sleep", "--duration", 1
    report = record(*options, output=folder, user="alice")
    assert [p["total"] > 0 for p in read_report(report)["processes"]] == [True] * 3
    wait_until(lambda: not running("stakeout-agent"), "the agents to end")
    wait_until(lambda: "stakeout" not in as_alice("squeue", "--steps"), "their steps to end")


def submit_components(*nodes, name="parts"):
    """A heterogeneous job with one task on each node, and one step across its components."""
    parts = (f"#SBATCH -J {name} -w {each} --ntasks-per-node=1\n" for each in nodes)
    script = "#SBATCH hetjob\n".join(parts) + f"srun --het-group=0-{len(nodes) - 1} {SLEEPER}"
    path = write_script(Path("/run/slurm-test/parts"), script)
    return int(as_alice("sbatch", "--parsable", "-o", "/dev/null", path))


def test_a_heterogeneous_job_is_entered_whole_or_by_component():
    number = submit_components("node1", "node[2-3]", name="a|b")
    wait_for_sleepers(3)
    as_alice(
        BUILD / "tests/host/host-fleet",
        "-p",
        "/slurm/jobs",
        env={"STAKEOUT_TEST_JOB": "a|b", "STAKEOUT_TEST_NODES": "node1,node[2-3]"},
    )

    submit_components("node2", "node3")  # its neighbour stays out
    wait_for_sleepers(5)
    assert places(f"slurm:{number}") == [ONE_ON_EACH]
    assert places(f"slurm:{number}+0") == [ONE_ON_EACH[:1]]
    assert places(f"slurm:{number}+1") == places(f"slurm:{number + 1}") == [ONE_ON_EACH[1:]]
    errors = cli("list", "--host", f"slurm:{number}+2", user="alice", expect=1).stderr
    assert "is not running" in errors


INHERITED = {"SLURM_LABELIO": "1", "SLURM_EXACT": "1", "SQUEUE_USERS": "bob"}


def test_from_inside_another_allocation():
    number = slurm.submit(f"srun {SLEEPER}", "-N3")
    wait_for_sleepers(3)
    dump = [str(CLI), "dump", "--host", f"slurm:{number}", "--match", "time.sleep(600)"]
    variables = [f"{name}={value}" for name, value in INHERITED.items()]
    output = as_alice("srun", "--cpus-per-task=2", "--exact", "env", *variables, *dump)
    assert "Ranks 0-2" in output


def test_options_in_the_environment_of_a_login_are_ignored(job, new_host):
    host = new_host("login")
    profile = "".join(f"export {name}={value}\n" for name, value in INHERITED.items())
    (host.home / ".bashrc").write_text(profile)
    subprocess.run(["usermod", "--shell=/bin/bash", "alice"], check=True)
    assert as_alice("ssh", "login", "echo $SLURM_LABELIO") == "1"
    assert places(f"slurm:{job}@login") == [ONE_ON_EACH]


def test_without_slurm(folder):
    for tool in "sh", "env", "sed":
        (folder / tool).symlink_to(f"/usr/bin/{tool}")
    errors = cli("list", "--host", "slurm:1", env={"PATH": str(folder)}, expect=1).stderr
    assert "“squeue” is not installed here" in errors


def test_job_that_does_not_run(job):
    waiting = f"slurm:{job[:-1]}2"
    assert "is not running" in cli("list", "--host", waiting, user="alice", expect=1).stderr
    assert "Invalid job id" in cli("list", "--host", "slurm:999", user="alice", expect=1).stderr


def test_jobs_are_offered(job):
    as_alice(
        BUILD / "tests/host/host-fleet",
        "-p",
        "/slurm/jobs",
        env={"STAKEOUT_TEST_JOB": "a|b", "STAKEOUT_TEST_NODES": "node[1-3]"},
    )


def test_a_number_never_leads_into_another_task_of_its_array():
    """An array's last task gets the array's own number."""
    script = f"{PYTHON} -c 'import time; time.sleep(600)' task $SLURM_JOB_ID"
    array = slurm.submit(script, "--array=1-5", "--nodelist=node1")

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
