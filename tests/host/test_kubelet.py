"""Pods on a real kubelet, which is emulated and therefore slow."""

import pytest
from support import kubelet, kubernetes
from support.kubernetes import container, run_pod
from support.programs import PYTHON, cli, record
from support.reports import read_report
from support.targets import ASLEEP

NAP = PYTHON, "-c", ASLEEP
PROXY = container("proxy", "sleep", "3600", image="debian:stable-slim")


@pytest.fixture(scope="module", autouse=True)
def cluster():
    kubelet.start()


def dump(address, **kwargs):
    return cli("dump", "--host", address, "--match", "def nap", user="alice", timeout=600, **kwargs)


def test_a_job_behind_a_sidecar_is_recorded(folder):
    run_pod("plain", "plain", PROXY, container("main", *NAP, image="python:1"), timeout=600)
    options = "--host", "k8s:ml/app=plain", "--match", "def nap", "--duration", 5
    report = read_report(record(*options, output=folder, user="alice", timeout=600))
    assert [(each["host"], each["status"]) for each in report["processes"]] == [("plain", "ok")]
    assert report["functions"][0]["name"] == "nap"


def test_a_locked_down_pod_is_read_through_a_debug_container():
    security = {
        "readOnlyRootFilesystem": True,
        "runAsUser": 1000,
        "capabilities": {"drop": ["ALL"]},
    }
    main = container("main", *NAP, image="distroless:1", **security)
    run_pod("locked", "locked", PROXY, main, timeout=600)
    assert "lacks a shell" in dump("k8s:ml/app=locked", expect=1).stderr

    for address in "k8s:ml/app=locked+debug", "k8s:ml/app=locked":
        assert "nap (<string>" in dump(address).stdout
    assert len(kubernetes.get_pod("locked")["spec"]["ephemeralContainers"]) == 1
