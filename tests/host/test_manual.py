"""The manual's commands for other hosts and for root, as written."""

import subprocess

from support import kubernetes, polkit, slurm
from support.manual import example, shell
from support.programs import PYTHON, cli_json, wait_until
from support.window_jobs import WORKLOAD, start_script


def train_on(host, spawn, folder):
    """Start train.py there as process 1234."""
    (folder / "train.py").write_text(WORKLOAD)
    alice = "setpriv --reuid=alice --regid=alice --clear-groups"
    script = f"echo 1233 >/proc/sys/kernel/ns_last_pid; {alice} {PYTHON} {folder}/train.py & wait"
    command = host.command("sh", "-c", script, user="root")
    assert spawn(*command, stdout=subprocess.PIPE).stdout.readline()


def test_remote_hosts(new_host, spawn, folder):
    lines = example("docs/remote-hosts.md", "--host ssh:node1").splitlines()
    listing, recording, on_slurm, on_kubernetes = lines
    hosts = {name: new_host(name) for name in ("node1", "node2")}
    for host in hosts.values():
        train_on(host, spawn, folder)
    assert shell(listing, user="alice").count("train.py") >= 2
    assert "py-spy-report-train.py-" in shell(recording, user="alice", cwd=folder)

    slurm.start(first_job=81723)
    new_host("login")
    task = f"srun {PYTHON} {folder}/train.py"
    slurm.submit(task, "-N2")
    wait_until(lambda: "slurm" in [job["kind"] for job in cli_json("list")["jobs"]], "the tasks")
    assert "train.py:" in shell(on_slurm, user="alice")

    kubernetes.start()
    main = kubernetes.container("trainer", PYTHON, folder / "train.py")
    kubernetes.run_pod("train-0", "train", main, folders=[folder])
    assert "py-spy-report-train.py-" in shell(on_kubernetes, user="alice", cwd=folder)
    assert "train.py:" in shell(example("docs/remote-hosts.md", "+debug"), user="alice")


def test_elevate(spawn, folder):
    polkit.start()
    start_script(spawn, folder, "serve.py")
    assert "serve.py" in shell(example("docs/permissions.md", "--elevate"), user="bob")
    assert polkit.take_requests() == [polkit.ACTION]
