"""Slurm and Kubernetes in the window."""

from support import kubernetes, slurm
from support.programs import PYTHON, wait_until
from support.window_jobs import WORKLOAD, configure, settings_file


def choose_kind(window, presses):
    window.action("hosts")
    window.wait_for("Add a Host")
    window.key("shift+Tab", "Return", *["Down"] * presses, "Return")


def test_running_jobs_are_offered(desktop, folder):
    slurm.start(first_job=700)
    (folder / "far.py").write_text(WORKLOAD)
    slurm.submit(f"srun {PYTHON} {folder}/far.py", "-N3", "-J", "forecast")
    wait_until(lambda: slurm.as_alice("squeue", "-h", "-t", "R"), "the job")
    configure(desktop, "alice")
    window = desktop.open(user="alice")
    choose_kind(window, 1)
    window.wait_for("Job 700 on node[1-3]")
    window.key("Tab", "Tab", "Tab", "Return")
    window.wait_for("Connected to 3 hosts")
    assert "hosts=['slurm:700']" in settings_file(desktop, "alice").read_text()
    slurm.cancel_all()


def test_a_debug_container_is_not_asked_for_again(desktop, folder):
    kubernetes.start()
    (folder / "pod.py").write_text(WORKLOAD)
    main = kubernetes.container("main", PYTHON, folder / "pod.py", image="distroless")
    kubernetes.run_pod("train", "train", main, folders=[folder])
    configure(desktop, "alice")
    window = desktop.open(user="alice")
    choose_kind(window, 2)
    window.wait_for("Add +debug")
    window.key("Tab")
    window.type("ml/app=train+debug")
    window.key("Return")
    window.wait_for("k8s:ml/app=train+debug")
    wait_until(lambda: kubernetes.get_pod("train")["spec"].get("ephemeralContainers"), "it")
    assert "hosts=['k8s:ml/app=train']" in settings_file(desktop, "alice").read_text()
