"""Builds the libFuzzer targets and runs each for STAKEOUT_FUZZ_SECONDS."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support.programs import SOURCE

OPTIONS = [
    "-Dfuzzers=true",
    "-Dgui=false",
    "-Dhdf5=disabled",
    "-Doptimization=1",
    "-Db_sanitize=address,undefined",
    "-Db_lundef=false",
    "-Dc_args=-fsanitize=fuzzer-no-link",
]
TARGET = "tests/formats/fuzz-reader"


def test_parsers_survive_fuzzing(folder):
    build, inputs = folder / "build", SOURCE / "tests/formats/inputs"
    subprocess.run(
        ["meson", "setup", build, *OPTIONS], env=os.environ | {"CC": "clang"}, check=True
    )
    subprocess.run(["ninja", "-C", build, TARGET], check=True)
    parsers = subprocess.check_output([build / TARGET], text=True).split()
    assert sorted(parsers) == sorted(path.name for path in inputs.iterdir())

    def fuzz(parser):
        (folder / parser).mkdir()
        seeds = inputs if parser == "any" else inputs / parser
        seconds = os.environ.get("STAKEOUT_FUZZ_SECONDS", "10")
        command = [build / TARGET, f"-max_total_time={seconds}", "-max_len=4096", parser, seeds]
        env = os.environ | {"STAKEOUT_FUZZ": parser, "G_DEBUG": "fatal-warnings"}
        env |= {"G_SLICE": "always-malloc", "UBSAN_OPTIONS": "halt_on_error=1"}
        return subprocess.run(command, env=env, cwd=folder, capture_output=True, errors="replace")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for parser, result in zip(parsers, pool.map(fuzz, parsers), strict=True):
            assert result.returncode == 0, f"{parser}: {result.stderr[-5000:]}"
