"""--verbose shows each program that is started, and how it ended."""

import re

from support.programs import PYTHON, cli, wait_until
from support.reports import process_state
from support.targets import start_python


def log_of(result):
    return re.findall(r"^stakeout: \[[\d.]+\] (.*)", result.stderr, re.M)


def test_the_agent_and_the_sampler_of_a_dump(spawn):
    pid = start_python(spawn).pid
    wait_until(lambda: process_state(pid) == "S", "its sleep")
    quiet, verbose = cli("dump", "--pid", pid), cli("dump", "--pid", pid, "--verbose")
    assert (log_of(quiet), verbose.stdout) == ([], quiet.stdout)

    log = "\n".join(log_of(verbose))
    assert re.match(r"stakeout-agent #1 started: /\S+/stakeout-agent ", log)
    assert re.search(rf"^stakeout-probe for \S+/{pid} started: /\S+/stakeout-probe", log, re.M)
    assert re.search(rf"^stakeout-probe for \S+/{pid} exited with 0$", log, re.M)
    assert "stakeout-agent #1 exited with 0" in log


def test_a_command_is_shown_without_its_secrets(folder):
    script = f"{PYTHON} -c 'import time; time.sleep(0.5)' --api-key 'tiger lily'; exit 7"
    command = "sh", "-c", script, "--password", "swordfish", "HF_TOKEN=marlin", "-p", "pike"
    result = cli("record", "--verbose", "--output", folder, "--", *command, expect=7)
    log = "\n".join(log_of(result))
    assert "--api-key ***" in log and "--password *** HF_TOKEN=***" in log
    assert not re.search("tiger|lily|swordfish|marlin|pike", result.stderr)
    assert "the command exited with 7" in log


def test_a_program_that_is_missing():
    result = cli("list", "--verbose", "--host", "ssh:node1", env={"PATH": "/nowhere"}, expect=1)
    assert any(line.startswith("ssh did not start: ") for line in log_of(result))
