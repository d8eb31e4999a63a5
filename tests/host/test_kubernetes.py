"""Pods, through the real kubectl and API server."""

import pytest
from support import kubernetes
from support.kubernetes import container, run_pod
from support.programs import PYTHON, cli, cli_json, record
from support.reports import read_report
from support.targets import ASLEEP

NAP = PYTHON, "-c", ASLEEP
PROXY = container("proxy", "sleep", "600", image="debian:stable-slim")
BARE_PROXY = container("proxy", "sleep", "600", image="distroless")
AS_NOBODY = "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"


@pytest.fixture(autouse=True)
def cluster():
    kubernetes.start()
    yield
    kubernetes.delete_pods()


def dump(address, user="alice", **kwargs):
    return cli("dump", "--host", address, "--match", "def nap", user=user, **kwargs)


def hosts_with_python(address):
    jobs = cli_json("list", "--host", address, user="alice")["jobs"]
    return sorted(process["host"] for job in jobs for process in job["processes"])


def debug_containers(pod):
    return kubernetes.get_pod(pod)["spec"].get("ephemeralContainers", [])


def test_every_matching_pod_is_recorded(folder):
    for name, app in ("train-0", "a"), ("train-1", "b"), ("other", "c"):
        run_pod(name, app, container("main", *NAP))
    options = "--host", "k8s:ml/app in (a, b)", "--match", "nap", "--duration", 1
    processes = read_report(record(*options, output=folder, user="alice"))["processes"]
    assert sorted(p["host"] for p in processes if p["total"] > 0) == ["train-0", "train-1"]

    assert "No running pod" in dump("k8s:ml/a=b", expect=1).stderr
    assert "Forbidden" in dump("k8s:default/a=b", expect=1).stderr


@pytest.mark.parametrize("sidecar", [PROXY, BARE_PROXY], ids=["shell", "no-shell"])
def test_a_job_behind_a_sidecar_is_found(sidecar):
    run_pod("train", "train", sidecar, container("main", *NAP))
    assert "nap" in dump("k8s:ml/app=train").stdout
    assert hosts_with_python("k8s:ml/app=train") == ["train"]

    copies = kubernetes.STATE.glob("containers/*/root/**/stakeout-agent")
    assert [path.relative_to(kubernetes.STATE).parts[1] for path in copies] == ["ml_train_main"]


def test_the_address_names_a_container():
    run_pod("train", "train", PROXY, container("main", *NAP), container("loader", *NAP))
    assert hosts_with_python("k8s:ml/app=train") == ["train.loader", "train.main"]
    assert hosts_with_python("k8s:ml/app=train:loader") == ["train"]
    assert hosts_with_python("k8s:ml/app=train:proxy") == []
    assert "proxy, main, loader" in dump("k8s:ml/app=train:mian", expect=1).stderr


@pytest.mark.parametrize(
    ("main", "words"),
    [
        (container("main", *NAP, image="distroless"), "lacks a shell"),
        (container("main", *NAP, readOnlyRootFilesystem=True, runAsUser=1000), "has no folder"),
        (container("main", *AS_NOBODY, *NAP), "lacks CAP_SYS_PTRACE"),
    ],
    ids=["no-shell", "read-only", "no-ptrace"],
)
def test_a_debug_container_is_offered_and_added_once(main, words):
    run_pod("train", "train", BARE_PROXY, main)
    errors = dump("k8s:ml/app=train", expect=1).stderr
    assert words in errors and "+debug" in errors
    assert debug_containers("train") == []

    for address in "k8s:ml/app=train+debug", "k8s:ml/app=train+debug", "k8s:ml/app=train":
        assert "nap (<string>" in dump(address).stdout
    assert [each["targetContainerName"] for each in debug_containers("train")] == ["main"]


def test_a_debug_container_that_cannot_be_had():
    run_pod("train", "train", container("main", *NAP, image="distroless"))
    assert "forbidden" in dump("k8s:ml/app=train+debug", user="bob", expect=1).stderr
    for _ in range(2):
        errors = dump("k8s:ml/app=train+debug=absent:1", expect=1).stderr
        assert "absent:1" in errors and "ErrImagePull" in errors
    assert "nap" in dump("k8s:ml/app=train+debug=python").stdout
    assert [each["image"] for each in debug_containers("train")] == ["absent:1", "python"]


def test_without_kubectl():
    errors = dump("k8s:ml/a=b", env={"PATH": "/nowhere"}, expect=1).stderr
    assert "“kubectl” is not installed" in errors
