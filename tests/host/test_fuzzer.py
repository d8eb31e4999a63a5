"""Builds the protocol's libFuzzer target and runs it for STAKEOUT_FUZZ_SECONDS."""

import os
import subprocess

from support.fuzzers import build_fuzzer
from support.programs import SOURCE


def test_protocol_survives_fuzzing(folder):
    fuzzer = build_fuzzer(folder, "tests/host/fuzz-protocol")
    seconds = os.environ.get("STAKEOUT_FUZZ_SECONDS", "10")
    (folder / "corpus").mkdir()
    command = [fuzzer, f"-max_total_time={seconds}", "corpus", SOURCE / "tests/host/inputs"]
    env = os.environ | {"G_DEBUG": "fatal-warnings", "UBSAN_OPTIONS": "halt_on_error=1"}
    result = subprocess.run(command, env=env, cwd=folder, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stderr[-5000:]
