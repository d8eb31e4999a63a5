"""A torchrun job across a real cluster, with one slow rank and then one that hangs."""

import shlex
import subprocess

import pytest
from support import kubernetes, slurm
from support.findings import WORKLOADS, analyze
from support.programs import CLI, PYTHON, SOURCE, cli_json, record, wait_until
from support.targets import running

ENV = {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}


def torchrun(n_nodes, node_rank, folder):
    return [
        *(PYTHON, "-m", "torch.distributed.run", f"--nnodes={n_nodes}"),
        *("--nproc_per_node=1", f"--node_rank={node_rank}", "--master_addr=127.0.0.1"),
        # Debian's PyTorch does not start without these two.
        *("--redirects=1", "--tee=1", str(WORKLOADS / "ddp.py"), str(folder)),
    ]


class Job:
    """Rank 1, on `host`, is the one at fault."""

    def __init__(self, folder, address, n_ranks, host):
        self.folder, self.n_ranks, self.host = folder, n_ranks, host
        self.options = "--host", address, "--match", "ddp.py"

    def set_fault(self, fault):
        def seen():
            states = [path.read_text().split()[1:] for path in self.folder.glob("rank-*")]
            return states.count([fault])

        (self.folder / "next").write_text(fault)
        (self.folder / "next").replace(self.folder / "fault")
        # The others may be waiting for a hung rank before they read it.
        wait_until(lambda: seen() == self.n_ranks or (fault == "hang" and seen()), fault, 300)

    def culprit(self):
        return f"{self.host}/{(self.folder / 'rank-1').read_text().split()[0]}"


@pytest.fixture
def on_slurm(folder):
    slurm.start()
    (folder / "fault").write_text("none")
    task = " ".join(torchrun(3, "$SLURM_NODEID", folder))
    variables = " ".join(f"{name}={value}" for name, value in ENV.items())
    number = slurm.submit(f"{variables} srun sh -c {shlex.quote(task)}", "-N3")
    yield Job(folder, f"slurm:{number}", 3, "node2")
    slurm.cancel_all()


@pytest.fixture
def on_kubernetes(folder):
    kubernetes.start()
    (folder / "fault").write_text("none")
    sidecar = kubernetes.container("proxy", "sleep", "3600", image="distroless")
    for node in range(2):
        main = kubernetes.container("main", *torchrun(2, node, folder), env=ENV)
        kubernetes.run_pod(f"train-{node}", "train", sidecar, main, folders=[SOURCE, folder])
    yield Job(folder, "k8s:ml/app=train", 2, "train-1")
    kubernetes.delete_pods()


def problems(report):
    found = (each for each in analyze(report) if each["severity"] == "problem")
    return [(each["kind"], each["ids"], each["function"]) for each in found]


def by_record(job):
    return problems(record(*job.options, "--duration", 4, output=job.folder, user="alice"))


def by_watch(job, spawn, fault):
    """The fault is planted while it watches."""
    options = "--once", "--stall", 5, "--duration", 120, "--output", job.folder
    watch = spawn(
        CLI, "watch", *job.options, *options, user="alice", stdout=subprocess.PIPE, text=True
    )
    wait_until(lambda: len(running("stakeout-probe")) >= job.n_ranks, "the watch")
    job.set_fault(fault)
    (saved,) = watch.communicate()[0].splitlines()
    return problems(saved)


def dump_shows(job, function):
    """Whether rank 1 alone is in that function, and the summary says so."""
    dump = cli_json("dump", *job.options, user="alice")
    ranks = [
        g["ranks"] for g in dump["groups"] if g["frames"] and g["frames"][0]["name"] == function
    ]
    return ranks == [[1]] and f"ank 1 on {job.host} is in `{function}`" in dump["summary"]


@pytest.mark.parametrize("cluster", ["on_slurm", "on_kubernetes"])
def test_a_slow_rank_and_then_a_hung_one(request, spawn, cluster):
    job = request.getfixturevalue(cluster)
    job.set_fault("none")
    assert by_record(job) == []

    expected = [("straggler", [job.culprit()], "mix_noise")]
    assert by_watch(job, spawn, "straggler") == expected
    assert by_record(job) == expected
    # A dump is one moment, and a slow rank spends about a fifth of them elsewhere.
    assert any(dump_shows(job, "mix_noise") for _ in range(6))

    expected = [("hang", [job.culprit()], "read_shard")]
    assert by_watch(job, spawn, "hang") == expected
    assert by_record(job) == expected
    assert dump_shows(job, "read_shard")
