"""Pods, without a cluster: a stand-in kubectl takes only the flags of kubectl's reference."""

import json
import os
import subprocess

import pytest
from support.programs import SOURCE, cli, record
from support.reports import read_report
from support.targets import ASLEEP, write_script

SELECTOR = "app=train,tier in (a, b)"


@pytest.fixture
def cluster(new_host, spawn, folder):
    """Two pods in the namespace `ml`. Gives the environment in which kubectl sees them."""
    pods = {name: new_host(name) for name in ("train-0", "train-1")}
    for pod in pods.values():
        assert spawn(
            *pod.command("python3", "-c", ASLEEP), stdout=subprocess.PIPE
        ).stdout.readline()
    write_script(folder / "kubectl", f'exec python3 {SOURCE}/tests/host/workloads/kubectl.py "$@"')
    commands = {name: pod.command("env", "HOME=/run/home/alice") for name, pod in pods.items()}
    return {
        "PATH": f"{folder}:{os.environ['PATH']}",
        "CLUSTER": json.dumps({"ml": {SELECTOR: commands}}),
    }


def test_every_matching_pod_is_recorded(cluster, folder):
    options = "--host", f"k8s:ml/{SELECTOR}", "--match", "nap", "--duration", 1
    processes = read_report(record(*options, output=folder, env=cluster))["processes"]
    assert sorted(p["host"] for p in processes if p["total"] > 0) == ["train-0", "train-1"]

    assert "No running pod" in cli("list", "--host", "k8s:ml/a=b", env=cluster, expect=1).stderr
    assert "Forbidden" in cli("list", "--host", "k8s:other/a=b", env=cluster, expect=1).stderr


def test_without_kubectl():
    errors = cli("list", "--host", "k8s:ml/a=b", env={"PATH": "/nowhere"}, expect=1).stderr
    assert "“kubectl” is not installed" in errors
