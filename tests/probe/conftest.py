import json
import subprocess
from pathlib import Path

import pytest
from support.programs import PYTHON, conda_python, wait_until

WORKLOADS = Path(__file__).with_name("workloads")
VERSIONS = ["3.9", "3.10", "debian", "3.12", "3.13", "3.13t", "3.14", "3.14t", "3.15"]


@pytest.fixture(params=VERSIONS)
def python(request):
    return PYTHON if request.param == "debian" else conda_python(request.param)


def is_asleep(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/stat")
    try:
        return all(each.read_text().rpartition(") ")[2][0] == "S" for each in threads)
    except OSError:
        return False


@pytest.fixture
def workload(spawn):
    """Starts one, and returns it with the JSON of its first line as `truth`."""

    def start(name, *args, python=PYTHON, before=(), parks=True, **kwargs):
        child = spawn(*before, python, WORKLOADS / name, *args, stdout=subprocess.PIPE, **kwargs)
        child.truth = json.loads(child.stdout.readline())
        if parks:
            wait_until(lambda: is_asleep(child.pid), "its threads to park")
        return child

    return start
