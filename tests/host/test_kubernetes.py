"""Pods, through a stand-in for kubectl."""

import subprocess

import pytest
from support import kubernetes
from support.programs import cli, record
from support.reports import read_report
from support.targets import ASLEEP

SELECTOR = "app=train,tier in (a, b)"


@pytest.fixture
def cluster(new_host, spawn, folder):
    """Two pods in the namespace `ml`. Gives the environment in which kubectl sees them."""
    pods = {name: new_host(name) for name in ("train-0", "train-1")}
    for pod in pods.values():
        assert spawn(
            *pod.command("python3", "-c", ASLEEP), stdout=subprocess.PIPE
        ).stdout.readline()
    return kubernetes.stand_in(folder, SELECTOR, pods)


def test_every_matching_pod_is_recorded(cluster, folder):
    options = "--host", f"k8s:ml/{SELECTOR}", "--match", "nap", "--duration", 1
    processes = read_report(record(*options, output=folder, env=cluster))["processes"]
    assert sorted(p["host"] for p in processes if p["total"] > 0) == ["train-0", "train-1"]

    assert "No running pod" in cli("list", "--host", "k8s:ml/a=b", env=cluster, expect=1).stderr
    assert "Forbidden" in cli("list", "--host", "k8s:other/a=b", env=cluster, expect=1).stderr


def test_without_kubectl():
    errors = cli("list", "--host", "k8s:ml/a=b", env={"PATH": "/nowhere"}, expect=1).stderr
    assert "“kubectl” is not installed" in errors
