"""Pods, without a cluster: a stand-in kubectl takes only the flags of kubectl's reference."""

import json
import os

from support.programs import SOURCE
from support.targets import write_script


def stand_in(folder, selector, pods):
    """The environment in which kubectl finds these hosts, by name, in the namespace `ml`."""
    write_script(folder / "kubectl", f'exec python3 {SOURCE}/tests/host/workloads/kubectl.py "$@"')
    commands = {name: pod.command("env", "HOME=/run/home/alice") for name, pod in pods.items()}
    return {
        "PATH": f"{folder}:{os.environ['PATH']}",
        "CLUSTER": json.dumps({"ml": {selector: commands}}),
    }
