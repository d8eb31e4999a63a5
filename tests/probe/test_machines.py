"""Runs tests of the probe on Debian's kernel under emulation: on aarch64, and under Yama."""

import os
import shlex
import shutil
import subprocess

from support.machine import guest_system, install_busybox, run_in_guest
from support.programs import AGENT, PROBE, PYTHON, SOURCE, conda_python

PYTHONS = conda_python("any").parents[2]


def run_tests(folder, *arguments, pythons=PYTHONS, **kwargs):
    # LeakSanitizer attaches to its own process, which Yama forbids.
    env = {"ASAN_OPTIONS": "detect_leaks=0", "STAKEOUT_PYTHONS": pythons} | {
        name: os.environ[name] for name in ("PATH", "HOME", "LANG")
    }
    command = ["env", *(f"{name}={value}" for name, value in env.items())]
    command += [PYTHON, "-m", "pytest", "-q", "--tb=short", "--color=no", *arguments]
    output = run_in_guest(f"cd {SOURCE} && {shlex.join(command)}", folder, timeout=3000, **kwargs)
    assert " passed" in output and "skipped" not in output
    print(output)


def test_aarch64(folder):
    above = folder / "initrd/above"
    unwanted = shutil.ignore_patterns("boot", "modules", "share", "bin", "linux-image-*")
    shutil.copytree(guest_system("aarch64"), above, symlinks=True, ignore=unwanted)
    install_busybox(above, "aarch64")
    install_busybox(above / "usr", "aarch64")
    shutil.copy(guest_system("aarch64") / "usr/bin/python3.11", above / "usr/bin")

    agent = [path for path in (SOURCE / "src/agent").rglob("*.c") if path.parent.name != "starter"]
    for program, sources in {AGENT: agent, PROBE: (SOURCE / "src/probe").glob("*.c")}.items():
        output = above / program.relative_to("/")
        output.parent.mkdir(parents=True, exist_ok=True)
        options = ["-O2", "-static", "-D_GNU_SOURCE", "-Wall", "-Werror", "-I", SOURCE / "src"]
        subprocess.run(["aarch64-linux-gnu-gcc", *options, "-o", output, *sources], check=True)

    # The guest has the versions of arm_python_versions in build-aux/packages.sh.
    run_tests(
        folder,
        "tests/probe/test_versions.py",
        "-k",
        "not 3.15",
        pythons=PYTHONS / "aarch64",
        machine="aarch64",
    )


def test_yama_and_control_groups(folder):
    run_tests(folder, "tests/probe/in_guest.py")
