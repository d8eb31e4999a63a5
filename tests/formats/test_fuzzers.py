"""Builds the libFuzzer targets and runs each for STAKEOUT_FUZZ_SECONDS."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support.fuzzers import build_fuzzer
from support.programs import SOURCE


def test_parsers_survive_fuzzing(folder):
    fuzzer = build_fuzzer(folder, "tests/formats/fuzz-reader")
    inputs = SOURCE / "tests/formats/inputs"
    parsers = subprocess.check_output([fuzzer], text=True).split()
    assert sorted(parsers) == sorted(path.name for path in inputs.iterdir())

    def fuzz(parser):
        (folder / parser).mkdir()
        seeds = inputs if parser == "any" else inputs / parser
        seconds = os.environ.get("STAKEOUT_FUZZ_SECONDS", "10")
        command = [fuzzer, f"-max_total_time={seconds}", "-max_len=4096", parser, seeds]
        env = os.environ | {"STAKEOUT_FUZZ": parser, "G_DEBUG": "fatal-warnings"}
        env |= {"G_SLICE": "always-malloc", "UBSAN_OPTIONS": "halt_on_error=1"}
        return subprocess.run(command, env=env, cwd=folder, capture_output=True, errors="replace")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for parser, result in zip(parsers, pool.map(fuzz, parsers), strict=True):
            assert result.returncode == 0, f"{parser}: {result.stderr[-5000:]}"
