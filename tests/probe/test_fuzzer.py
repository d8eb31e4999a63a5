"""Builds the walker's libFuzzer target, and runs it on each version of Python."""

import os
import random
import subprocess

import pytest
from support.fuzzers import build_fuzzer
from support.programs import PYTHON

SECONDS = int(os.environ.get("STAKEOUT_FUZZ_SECONDS", "10"))


@pytest.fixture(scope="module")
def fuzzer(tmp_path_factory):
    return build_fuzzer(tmp_path_factory.mktemp("walker"), "tests/probe/fuzz-walker")


def fuzz(fuzzer, target, folder, seconds):
    (folder / "corpus").mkdir()
    for patches in range(1, 33):
        (folder / f"corpus/{patches}").write_bytes(random.randbytes(13 * patches))
    result = subprocess.run(
        [fuzzer, f"-max_total_time={seconds}", "-timeout=20", "-close_fd_mask=1", "corpus"],
        env=os.environ | {"STAKEOUT_FUZZ_PID": str(target.pid), "UBSAN_OPTIONS": "halt_on_error=1"},
        cwd=folder,
        capture_output=True,
        errors="replace",
    )
    assert result.returncode == 0, result.stderr[-5000:]


@pytest.mark.parametrize("name", ["parked.py", "waits.py", "tasks.py"])
def test_threads_and_tasks(fuzzer, workload, python, folder, name):
    fuzz(fuzzer, workload(name, folder, python=python), folder, max(SECONDS // 3, 1))


def test_greenlets(fuzzer, workload, folder):
    fuzz(fuzzer, workload("greenlets.py", python=PYTHON), folder, SECONDS)
