"""A real torchrun job with loader workers, which takes long to start."""

from support.programs import PYTHON, SOURCE, record, wait_until
from support.reports import find_job, read_report

WORKLOADS = SOURCE / "tests/record/workloads"


def test_torchrun(spawn, folder):
    launcher = spawn(
        *(PYTHON, "-m", "torch.distributed.run", "--nproc_per_node", 2),
        *("--master_addr", "127.0.0.1", "--redirects", 1, "--tee", 1),
        *(WORKLOADS / "torch_job.py", folder),
        env={"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
    )
    wait_until(lambda: (folder / "0").exists() and (folder / "1").exists(), "training", 240)

    job = find_job(launcher.pid)
    assert (job["name"], job["kind"]) == ("torch_job.py", "torchrun")
    workers = [("worker", None)] * 4
    assert [(process["role"], process["rank"]) for process in job["processes"]] == [
        *[("rank", 0), *workers],
        *[("rank", 1), *workers],
        ("launcher", None),
    ]

    report = record("--job", launcher.pid, "--duration", 1, "--rate", 20, output=folder)
    recorded = {each["pid"] for each in read_report(report)["processes"] if each["total"] > 0}
    assert recorded == {process["pid"] for process in job["processes"][:-1]}
    assert len(list(report.glob("raw/*.svg"))) == 10
