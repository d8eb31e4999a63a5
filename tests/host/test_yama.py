"""Runs under_yama.py on a kernel that enforces Yama."""

import os
import shlex

from support.machine import run_in_guest
from support.programs import PYTHON, SOURCE


def test_every_scope(folder):
    # LeakSanitizer attaches to its own process, which Yama forbids.
    env = {"ASAN_OPTIONS": "detect_leaks=0"} | {
        name: os.environ[name] for name in ("PATH", "HOME", "LANG", "PYTHONDONTWRITEBYTECODE")
    }
    command = ["env", *(f"{name}={value}" for name, value in env.items())]
    command += [
        PYTHON,
        "-m",
        "pytest",
        "-q",
        "--tb=short",
        "--color=no",
        "tests/host/under_yama.py",
    ]
    output = run_in_guest(f"cd {SOURCE} && {shlex.join(command)}", folder, timeout=1800)
    assert " passed" in output and "skipped" not in output
