"""`watch` on real frameworks, for minutes at a time. The jobs of a test run side by side."""

import os
import signal
import subprocess
import time

import pytest
from support.programs import PYTHON, SOURCE, cli_json, wait_until
from support.remote import Host
from support.targets import running
from support.watching import STEPS, Watch, get_time, get_trigger

HEALTHY_SECONDS = float(os.environ.get("STAKEOUT_HEALTHY_SECONDS", 600))
TORCHRUN = [
    PYTHON,
    "-m",
    "torch.distributed.run",
    "--nproc_per_node",
    2,
    "--master_addr",
    "127.0.0.1",
]


def watch_training(spawn, folder, *options, port=29500):
    watch = Watch(spawn, folder / f"training-{port}")
    watch.env |= {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    # Debian's torchrun fails on Python 3.11 unless it is given these two.
    output = ["--redirects", 1, "--tee", 1]
    watch.start(*options, "--", *TORCHRUN, *output, "--master_port", port, "training.py")
    return watch


def wait_for_training(watch):
    told = watch.folder / "rank-1"
    wait_until(lambda: told.exists() or watch.child.poll() is not None, "the first step", 180)
    assert told.exists(), watch.read("err")
    return int(wait_until(lambda: watch.read("rank-1"), "its pid"))


def watch_service(spawn, folder, kind, port, *options):
    watch = Watch(spawn, folder / f"{kind}-{port}")
    if kind == "asyncio":
        watch.job = watch.start_job(PYTHON, "shop.py", "serve", port)
    else:
        watch.job = watch.start_job("gunicorn", "-w2", f"--bind=127.0.0.1:{port}", "shop:app")
        wait_until(lambda: len(get_children(watch.job.pid)) == 2, "the workers")
    time.sleep(0.5)
    watch.start("--job", watch.job.pid, *options)
    watch.start_job(PYTHON, "shop.py", "ask", port)
    return watch


def get_children(pid):
    with open(f"/proc/{pid}/task/{pid}/children") as listed:
        return list(map(int, listed.read().split()))


def test_a_stall_of_three_seconds_in_two_minutes_is_caught_once(spawn, folder):
    cases = [
        (watch_training(spawn, folder), "sleep", "renew_lease"),
        (watch_service(spawn, folder, "asyncio", 8001), "sleep", "renew_lease"),
        (watch_service(spawn, folder, "asyncio", 8002), "compute", "rebuild_index"),
        (watch_service(spawn, folder, "gunicorn", 8003), "sleep", "renew_lease"),
        (watch_service(spawn, folder, "gunicorn", 8004), "compute", "rebuild_index"),
    ]
    wait_for_training(cases[0][0])
    end = time.monotonic() + 120
    time.sleep(45)
    for watch, fault, _ in cases:
        watch.plant(fault)
        time.sleep(4)
    time.sleep(max(end - time.monotonic(), 0))
    found = [watch.finish(expect=None) for watch, _, _ in cases]
    assert list(map(len, found)) == [1] * len(cases)
    for (watch, _, function), (report,) in zip(cases, found, strict=True):
        watch.check_stall(report, function)
    assert found[0][0]["findings"][0]["ranks"] == [1]
    assert "Rank 0 waited" in found[0][0]["verdict"]["summary"]


def test_a_stall_during_a_background_threads_pause(spawn, folder):
    """The service compacts its log in a thread from second 53 to 58."""
    watch = watch_service(spawn, folder, "asyncio", 8005)
    time.sleep(53)
    watch.plant("sleep")
    time.sleep(14)
    (report,) = watch.finish(expect=None)
    watch.check_stall(report, "renew_lease")


def test_healthy_twins_save_nothing(spawn, folder):
    watches = [
        watch_training(spawn, folder),
        watch_service(spawn, folder, "asyncio", 8011),
        watch_service(spawn, folder, "gunicorn", 8012),
    ]
    wait_for_training(watches[0])
    time.sleep(HEALTHY_SECONDS)
    assert (watches[0].folder / "checkpoint.pt").exists()
    assert [watch.child.poll() for watch in watches] == [None] * 3
    assert [watch.finish(expect=None) for watch in watches] == [[]] * 3


def test_a_late_hang_and_the_kill_that_follows_are_one_report(spawn, folder):
    watch = watch_training(spawn, folder, "--stall", 4, port=29501)
    rank = wait_for_training(watch)
    time.sleep(6)
    watch.plant("hang")
    watch.wait_for_report()
    os.kill(rank, signal.SIGKILL)
    (report,) = watch.finish(None, expect=1)
    watch.check_stall(report, "read_shard")
    assert (get_trigger(report), report["findings"][0]["kind"]) == ("standstill", "hang")


def test_a_killed_rank(spawn, folder):
    watch = watch_training(spawn, folder, port=29502)
    rank = wait_for_training(watch)
    time.sleep(3)
    os.kill(rank, signal.SIGKILL)
    killed = time.time()
    (report,) = watch.finish(None, expect=1)
    finding = report["findings"][0]
    assert (finding["kind"], finding["pids"], finding["ranks"]) == ("exit", [rank], [1])
    assert finding["function"] in ("load_batch", "train")
    assert abs(get_time(report, "end") - killed) <= 0.3


@pytest.fixture
def watch(spawn, folder):
    return Watch(spawn, folder)


def test_a_deadlock(watch):
    job = watch.start_steps()
    watch.start("--pid", job.pid, "--stall", 2, "--once")
    time.sleep(3)
    watch.plant("deadlock")
    (report,) = watch.finish(None)
    assert (report["findings"][0]["kind"], report["findings"][0]["function"]) == (
        "deadlock",
        "lock_both",
    )
    assert list(watch.paths()[0].glob("dump/*.json"))


def test_a_recovery_joins_the_report_and_like_stalls_are_counted(watch):
    watch.env["STALL_SECONDS"] = "9"
    job = watch.start_steps()
    watch.start("--pid", job.pid, "--stall", 1)
    time.sleep(4)
    watch.plant("sleep")
    wait_until(lambda: "is up to date" in watch.read("err"), "the recovery")
    truth = watch.read("truth.json")
    watch.plant("sleep")
    wait_until(lambda: "has happened 2 times" in watch.read("err"), "the count")
    (watch.folder / "truth.json").write_text(truth)
    (report,) = watch.finish()
    watch.check_stall(report, "renew_lease")


def test_a_lasting_slowdown(watch):
    job = watch.start_steps(0.4)
    watch.start("--pid", job.pid, "--once")
    time.sleep(30)
    watch.plant("slow")
    (report,) = watch.finish(None)
    episode = report["recording"]["episode"]
    assert (episode["trigger"], report["findings"][0]["function"]) == ("slowdown", "resize_images")
    assert episode["step_seconds"] / episode["usual_seconds"] == pytest.approx(2, abs=0.2)


def test_a_rank_that_is_slow_from_the_start(watch):
    for rank in range(4):
        env = {"RANK": str(rank), "WORLD_SIZE": "4", "MASTER_ADDR": "127.0.0.1"}
        watch.env |= env | {"MASTER_PORT": "29503"}
        watch.start_job(PYTHON, SOURCE / "tests/host/workloads/rank.py", stdout=subprocess.DEVNULL)
    time.sleep(1)
    (report,) = watch.start("--match", "rank.py", "--once").finish(None)
    finding = report["findings"][0]
    assert get_trigger(report) == finding["kind"] == "straggler"
    assert (finding["ranks"], finding["function"]) == ([3], "decode")


def test_a_worker_that_replaces_another_is_watched(spawn, folder):
    watch = watch_service(spawn, folder, "gunicorn", 8021, "--once")
    time.sleep(5)
    first = get_children(watch.job.pid)
    watch.job.send_signal(signal.SIGHUP)
    wait_until(lambda: not set(first) & set(get_children(watch.job.pid)), "new workers")
    time.sleep(5)
    watch.plant("sleep")
    (report,) = watch.finish(None)
    watch.check_stall(report, "renew_lease")
    assert report["findings"][0]["pids"][0] not in first


def test_a_host_that_drops_out_is_connected_again(watch):
    host = Host("node1")
    try:
        job = watch.start_job(*host.command(*STEPS, "0.2"), stdout=subprocess.PIPE)
        assert job.stdout.readline()
        watch.start(
            "--host", host.address, "--match", "steps.py", "--once", "--stall", 2, user="alice"
        )
        wait_until(lambda: running("stakeout-probe"), "the probe")
        time.sleep(2)
        for pid in host.sessions():
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: "connected again" in watch.read("err"), "the new connection")
        time.sleep(4)
        watch.plant("sleep")
        (report,) = watch.finish(None)
    finally:
        host.close()
    watch.check_stall(report, "renew_lease")
    assert any("node1" in caveat for caveat in report["caveats"])
    (process,) = cli_json("analyze", watch.paths()[0], expect=None)["processes"]
    assert process["total"] / 20 < process["seconds"] - 0.5, "the gap is not counted as time"
