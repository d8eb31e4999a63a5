"""Small processes to look at, and programs that stand in for others."""

import subprocess

from support.programs import PYTHON

ASLEEP = "import time\ndef nap(): print(flush=True); time.sleep(600)\nnap()"


def start_python(spawn, code=ASLEEP, python=PYTHON, **kwargs):
    """Returns when the code has printed a line."""
    child = spawn(python, "-c", code, stdout=subprocess.PIPE, **kwargs)
    assert child.stdout.readline()
    return child


def write_script(path, code):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{code}\n")
    path.chmod(0o755)
    return path


def compile_to(path, *options, code=""):
    """A program from C code, for root, which runs no script in place of py-spy."""
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["gcc", "-xc", "-", "-xnone", "-o", path, "-Wl,--no-as-needed", *options]
    subprocess.run(command, input=code, text=True, check=True)
    return path


def running(name):
    """The pids of the processes with this name that are not zombies."""
    found = subprocess.run(["pgrep", "-x", name, "-r", "D,R,S,T,t"], capture_output=True)
    return list(map(int, found.stdout.split()))
