import json
import subprocess

import pytest
from support.probed import WORKLOADS, wait_for_sleep
from support.programs import PYTHON, conda_python

VERSIONS = ["3.9", "3.10", "debian", "3.12", "3.13", "3.13t", "3.14", "3.14t", "3.15"]


@pytest.fixture(params=VERSIONS)
def python(request):
    return PYTHON if request.param == "debian" else conda_python(request.param)


@pytest.fixture
def workload(spawn):
    """Starts one, and returns it with the JSON of its first line as `truth`."""

    def start(name, *args, python=PYTHON, before=(), parks=True, **kwargs):
        child = spawn(*before, python, WORKLOADS / name, *args, stdout=subprocess.PIPE, **kwargs)
        child.truth = json.loads(child.stdout.readline())
        if parks:
            wait_for_sleep(child.pid)
        return child

    return start
