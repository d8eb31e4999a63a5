import shlex
import subprocess

import pytest
from support.programs import PY_SPY, PYTHON, SOURCE

WORKLOADS = SOURCE / "tests/record/workloads"


@pytest.fixture
def start(spawn):
    """Start a workload by name, or Python code, and wait until it prints its first line."""

    def start_workload(what, *args, python=PYTHON, **kwargs):
        program = [WORKLOADS / what] if what.endswith(".py") else ["-c", what]
        child = spawn(python, *program, *args, stdout=subprocess.PIPE, **kwargs)
        assert child.stdout.readline()
        return child

    return start_workload


@pytest.fixture
def stand_in(folder):
    """Make a py-spy that runs some shell code for `record`, and is the real one otherwise.

    With `counts`, it ends by itself after a second's worth of samples, however long they take.
    """

    def make(code=":", command="record", pid=None, counts=False):
        if pid is not None:
            code = f'case " $* " in *" --pid {pid} "*) {code};; esac'
        if counts:
            code += '\nset -- "$@" --duration 1'
        path = folder / "py-spy"
        path.write_text(
            f"#!/bin/sh\nreal={shlex.quote(str(PY_SPY))}\n"
            f'if [ "$1" = {command} ]; then\n{code}\nfi\nexec "$real" "$@"\n'
        )
        path.chmod(0o755)
        return path

    return make
