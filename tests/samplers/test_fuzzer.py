"""Builds the trace reader's libFuzzer target, and runs it from real traces."""

import os
import subprocess

from support.findings import start
from support.fuzzers import build_fuzzer
from support.programs import record

SECONDS = int(os.environ.get("STAKEOUT_FUZZ_SECONDS", "20"))


def test_traces(spawn, folder):
    fuzzer = build_fuzzer(folder, "tests/samplers/fuzz-trace")
    (folder / "corpus").mkdir()
    for name in ("convoy", "crossed_tasks", "nested_tasks", "slow_calls"):
        [pid] = start(spawn, "waits.py", name)
        [trace] = record("--pid", pid, "-d", 1, output=folder).glob("probe/*")
        (folder / "corpus" / name).write_bytes(trace.read_bytes().partition(b"\n")[2])
    result = subprocess.run(
        [fuzzer, f"-max_total_time={SECONDS}", "-timeout=20", "corpus"],
        env=os.environ | {"UBSAN_OPTIONS": "halt_on_error=1"},
        cwd=folder,
        capture_output=True,
        errors="replace",
    )
    assert result.returncode == 0, result.stderr[-5000:]
