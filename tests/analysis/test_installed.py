"""The user's code may lie in site-packages, and libraries outside it."""

import json
import shutil
import subprocess

import pytest
from support.findings import WORKLOADS, analyze, only
from support.programs import PYTHON, record
from support.simulated_jobs import PACKAGES, STANDARD, own, write_process

LAUNCHER = ("<module>", "/opt/env/bin/serve", 8)
THREAD = ("_bootstrap", STANDARD + "threading.py", 9)


def installed(package, name):
    return name, f"{PACKAGES}{package}/core.py", 5


def below(folder):
    return folder.rpartition("/")[2], f"{folder}/core.py", 5


VIEW, PARSE = installed("shop", "show_cart"), installed("rare_parser", "parse")
SERVER = LAUNCHER, installed("gunicorn", "handle"), installed("flask", "dispatch_request")


@pytest.mark.parametrize(
    ("stack", "function"),
    [
        ((LAUNCHER, VIEW, PARSE), "show_cart"),
        ((*SERVER, VIEW, PARSE), "show_cart"),
        ((*SERVER, installed("sentry_sdk", "wrap"), SERVER[-1], VIEW, PARSE), "show_cart"),
        ((*SERVER, own("handler", 3), VIEW, PARSE), "handler"),
        ((LAUNCHER, ("render", LAUNCHER[1], 4), PARSE), "render"),
        ((("<module>", "<string>", 1), ("render", "<string>", 4), PARSE), "render"),
        ((("<module>", "app.py", 1), ("build", "packaging.py", 4)), "build"),
        ((own("fetch", 3), below("/deps/requests"), below("/deps/urllib3")), "fetch"),
        ((own("fetch", 3), below("/pex/rare-1.0-py3-none-any.whl/rare")), "fetch"),
        ((own("fit", 3), below("/src/torch")), "fit"),
        ((below("/home/ray"), below("/home/ray/job/datasets")), "datasets"),
        ((PARSE, below("/job/distributed"), below("/job/datasets")), "datasets"),
        ((THREAD, VIEW, PARSE), "parse"),
    ],
)
def test_whose_line_is_named(folder, stack, function):
    write_process(folder, 7, [stack] * 200, {})
    assert only(analyze(folder), "hot")["function"] == function


def test_tasks_of_an_installed_module(spawn, folder):
    package = folder / "site-packages/shop"
    package.mkdir(parents=True)
    shutil.copy(WORKLOADS / "waits.py", package)
    command = PYTHON, "-m", "shop.waits", "crossed_tasks"
    job = spawn(*command, env={"PYTHONPATH": str(package.parent)}, stdout=subprocess.PIPE)
    with job.stdout:
        [pid] = json.loads(job.stdout.readline())
    first = analyze(record("--job", pid, "--delay", 0.5, "-d", 3, output=folder))[0]
    assert first["kind"] == "deadlock" and first["function"] in ("debit", "credit")
