"""Records the workloads with planted faults, and reads what was found."""

import json
import subprocess

from support.programs import PYTHON, SOURCE, cli_json, record

WORKLOADS = SOURCE / "tests/analysis/workloads"


def start(spawn, script, *args, launcher=(), python=PYTHON):
    """Return the pids that a workload announces once it runs."""
    child = spawn(*launcher, python, WORKLOADS / script, *args, stdout=subprocess.PIPE)
    with child.stdout:
        return json.loads(child.stdout.readline())


def analyze(*paths, **kwargs):
    """The findings, without those about other tests on the same cores."""
    findings = cli_json("analyze", *paths, **kwargs)["findings"]
    return [each for each in findings if each["evidence"].get("cause") != "neighbour"]


def record_findings(folder, pids, *options, seconds=2):
    targets = [word for pid in pids for word in ("--pid", pid)]
    return analyze(record(*targets, "--duration", seconds, *options, output=folder))


def problems(findings):
    """Each problem as its kind, pids and function."""
    return [
        (each["kind"], sorted(each["pids"]), each["function"])
        for each in findings
        if each["severity"] == "problem"
    ]


def only(findings, kind):
    [finding] = [each for each in findings if each["kind"] == kind]
    return finding
