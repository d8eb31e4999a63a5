import os
import subprocess

import pytest
from support.programs import PYTHON, cli, conda_python, wait_until
from support.reports import find_job

NAP = "import time; print(flush=True); time.sleep(600)"


def roles(job):
    return [process["role"] for process in job["processes"]]


@pytest.mark.parametrize(
    ("method", "helpers"), [("fork", 0), ("spawn", 1), ("forkserver", 2)], ids=lambda x: str(x)
)
@pytest.mark.parametrize("python", [PYTHON, conda_python("3.14")], ids=["system", "3.14"])
def test_pool(start, method, helpers, python):
    job = find_job(start("pool.py", method, 600, python=python).pid)
    assert (job["name"], job["kind"]) == ("pool.py", "multiprocessing")
    assert roles(job) == ["main", "worker", "worker"] + ["helper"] * helpers


def test_runtimes(start, folder):
    venv = folder / "my env"
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", venv], check=True)
    activated = {"PATH": f"{venv}/bin:{os.environ['PATH']}", "VIRTUAL_ENV": str(venv)}
    in_venv = {"kind": "virtualenv", "prefix": str(venv)}
    for options, runtime in [
        ({"python": venv / "bin/python"}, in_venv),
        ({"python": "my env/bin/python", "cwd": folder}, in_venv),
        ({"python": "python", "env": activated}, in_venv),
        ({"python": PYTHON, "env": activated}, {"kind": "system", "prefix": "/usr"}),
    ]:
        (process,) = find_job(start(NAP, **options).pid)["processes"]
        assert process["runtime"] == runtime, options


def test_two_runs_are_two_jobs(start, folder):
    runs = [start("spin.py", cwd=folder, user="alice") for _ in range(2)]
    for run in runs:
        (process,) = find_job(run.pid)["processes"]
        assert process["role"] == "main" and process["rank"] is None
        assert (process["user"], process["cwd"]) == ("alice", str(folder))


def test_process_of_another_user(start):
    (process,) = find_job(start(NAP, env={"RANK": "1"}).pid, user="alice")["processes"]
    assert (process["user"], process["cwd"], process["rank"]) == ("root", None, None)


def test_other_programs_are_left_out(spawn):
    other = spawn("sh", "-c", "sleep 600; :", "python3")
    wait_until(lambda: os.path.exists(f"/proc/{other.pid}/exe"), "the shell")
    assert find_job(other.pid) is None


def test_odd_names_and_secrets_in_the_table(start):
    child = start(NAP, "\x1b[2J<b>日本\n語", os.fsdecode(b"\xff"), "--api-key", "sesame")
    table = cli("list", env={"LC_ALL": "C"}).stdout
    assert "\\x1b[2J<b>日本\\n語" in table
    assert "sesame" not in table
    assert find_job(child.pid)["processes"][0]["command"][3] == "\x1b[2J<b>日本\n語"


@pytest.mark.parametrize(
    "args",
    [
        "list extra",
        "list --host nowhere",
        "dump",
        "dump --pid x",
        "record",
        "record --",
        "record --pid 1 -- true",
        "record --pid 1 --rate 0",
        "record --pid 1 --duration -1",
        "record --pid 1 --duration nan",
        "record --pid 1 --mode fast",
        "record --pid 1 --format gif",
        "record --pid 1 --native --nonblocking",
    ],
)
def test_wrong_usage(args):
    result = cli(*args.split(), expect=2)
    assert result.stdout == "" and "--help" in result.stderr
