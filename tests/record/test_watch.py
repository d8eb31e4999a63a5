"""`watch` on small jobs. Real frameworks and long runs are in test_watch_jobs.py."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.programs import CLI, PYTHON, cli, cli_json, wait_until
from support.targets import running
from support.watching import STEPS, Watch, get_time, get_trigger


@pytest.fixture
def watch(spawn, folder):
    return Watch(spawn, folder)


def wait_for_samples(rounds=2, count=1):
    """Until each probe has sent that many more chunks, of which it sends two a second."""

    def count_writes(pid):
        return int(Path(f"/proc/{pid}/io").read_text().partition("syscw:")[2].split()[0])

    wait_until(lambda: len(running("stakeout-probe")) == count, "the probes")
    goals = {pid: max(count_writes(pid), 1) + rounds for pid in running("stakeout-probe")}
    wait_until(lambda: all(count_writes(pid) >= goal for pid, goal in goals.items()), "samples")


def catch_a_stall(watch):
    """Whether it was caught. It may not be if the whole machine has stood still meanwhile."""
    watch.env["STALL_SECONDS"] = "2"
    watch.job = watch.start_steps()
    hook = (
        'printf "%s\\n" "$STAKEOUT_TRIGGER" "$STAKEOUT_REPORT" "$STAKEOUT_VERDICT" >"$PLANTS/hook"'
    )
    watch.start("--pid", watch.job.pid, "--stall", 1.5, "--once", "--on-problem", hook)
    wait_for_samples(rounds=4)
    watch.plant("sleep")
    try:
        watch.child.wait(30)
    except subprocess.TimeoutExpired:
        watch.finish()
        return False
    return True


def test_a_stall_is_saved_with_its_times_and_the_hook_gets_it_as_data(spawn, folder):
    watch = next(filter(catch_a_stall, (Watch(spawn, folder / name) for name in "abc")))
    (report,) = watch.finish(None)
    watch.check_stall(report, "renew_lease", within=1.5)
    (path,), summary = watch.paths(), report["verdict"]["summary"]
    assert watch.read("out") == f"{path}\n"
    assert watch.read("hook").splitlines() == ["stall", str(path), summary]
    assert "`renew_lease`" in summary and "sleeping" in summary
    assert cli_json("analyze", path)["findings"][0]["summary"] == summary
    assert watch.job.poll() is None

    for trace in path.glob("probe/*"):
        trace.unlink()
    assert cli_json("analyze", path, expect=None)["verdict"]["summary"] == summary


def test_signals_save_the_history_and_a_command_keeps_its_own(watch):
    code = (
        "import signal, sys, time\n"
        "signal.signal(signal.SIGHUP, lambda *_: print('reload', flush=True))\n"
        "signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))\n"
        "def serve(): print('ready', flush=True); time.sleep(600)\nserve()"
    )
    watch.start("--", PYTHON, "-c", code, user="alice")
    wait_until(lambda: watch.read("out"), "the command")
    wait_for_samples()
    watch.child.send_signal(signal.SIGHUP)
    watch.child.send_signal(signal.SIGUSR1)
    watch.wait_for_report()
    reports = watch.finish(signal.SIGTERM, expect=7)
    assert list(map(get_trigger, reports)) == ["request", "termination"]
    assert [report["functions"][0]["name"] for report in reports] == ["serve", "serve"]
    assert watch.read("out") == "ready\nreload\n"


def test_a_killed_process_leaves_its_last_moments_and_one_that_finishes_nothing(spawn, folder):
    watches = [Watch(spawn, folder / name) for name in ("killed", "finished")]
    jobs = [watch.start_steps(user="alice") for watch in watches]
    for watch, job in zip(watches, jobs, strict=True):
        watch.start("--pid", job.pid, user="alice")
    sampled = time.time()
    wait_for_samples(count=2)
    jobs[0].kill()
    watches[1].plant("end")
    (report,) = watches[0].finish(None)
    finding = report["findings"][0]
    assert (finding["kind"], finding["pids"]) == ("exit", [jobs[0].pid])
    assert "signal 9" in finding["summary"] and sampled < get_time(report, "end") < time.time()
    assert watches[1].finish(None) == []


def test_a_command_keeps_its_streams_and_status(folder):
    script = "cat; echo said >&2"
    result = cli("watch", "-o", folder, "--", "sh", "-c", script, input="heard\n")
    assert (result.stdout, result.stderr) == ("heard\n", "said\n")
    assert "could not be started" in cli("watch", "--", "/nowhere", expect=1).stderr
    assert not list(folder.iterdir())


def test_a_command_keeps_its_descriptors_and_nohup(folder):
    job = "kill -HUP $$; for fd in 3 4 5 7; do echo $fd >&$fd; done; ls /proc/$$/fd"
    script = 'nohup "$@" 3>>said 4>>said 5>>said 7>>said'
    argv = ["sh", "-c", script, "sh", CLI, "watch", "--", "sh", "-c", job]
    listed = subprocess.check_output(argv, cwd=folder, stdin=subprocess.DEVNULL, text=True)
    assert listed.split() == ["0", "1", "2", "3", "4", "5", "7"]
    assert (folder / "said").read_text().split() == ["3", "4", "5", "7"]


def get_watcher(watch):
    guard = watch.child.pid
    return int(wait_until(Path(f"/proc/{guard}/task/{guard}/children").read_text, "the watcher"))


def test_a_watch_that_is_stopped_does_not_hold_up_the_end(watch):
    watch.start("--", "sh", "-c", '"$@"; exit 9', "sh", *STEPS, 0.1)
    wait_for_samples(rounds=3)
    os.kill(get_watcher(watch), signal.SIGSTOP)
    watch.plant("end")
    watch.finish(None, expect=9)


def test_a_command_runs_though_nothing_can_be_saved():
    script = "sleep 0.5; echo done; exit 5"
    result = cli("watch", "-o", "/proc/none", "--", "sh", "-c", script, expect=5)
    assert result.stdout == "done\n" and "cannot be written" in result.stderr


def test_a_command_outlives_every_other_part_of_stakeout(watch):
    watch.start("--", "sh", "-c", '"$@"; exit 9', "sh", *STEPS, 0.1)
    wait_for_samples()
    for pid in [get_watcher(watch), *running("stakeout-agent"), *running("stakeout-run")]:
        subprocess.run(["kill", "-KILL", str(pid)], stderr=subprocess.DEVNULL)
    time.sleep(0.2)
    watch.plant("end")
    assert watch.finish(None, expect=9) == []


@pytest.mark.parametrize("limit", ["--max-disk", "full disk"])
def test_a_lack_of_room_harms_neither_the_job_nor_earlier_reports(watch, limit):
    watch.output.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "none", watch.output], check=True)
    try:
        job = watch.start_steps()
        watch.start("--pid", job.pid, "--max-disk", 1)
        wait_for_samples()
        watch.child.send_signal(signal.SIGUSR1)
        watch.wait_for_report()
        (first,) = watch.paths()
        room = os.statvfs(watch.output)
        size = room.f_bavail * room.f_frsize if limit == "full disk" else 10**6
        (watch.output / ".filler" if limit == "full disk" else first / "notes").write_bytes(
            bytes(size)
        )
        watch.child.send_signal(signal.SIGTERM)
        assert watch.child.wait(60) == 1
        assert ("no room" if limit == "full disk" else "more than 1 MB") in watch.read("err")
        assert list(watch.output.glob("py-spy-*")) == [first] and job.poll() is None
        assert cli_json("analyze", first)["total"] > 0
    finally:
        subprocess.run(["umount", "--lazy", watch.output], check=True)


@pytest.mark.parametrize(
    "args",
    [
        [],
        ["--"],
        ["--pid", "1", "--", "true"],
        ["--history", "nan", "--", "true"],
        ["--stall", "0", "--", "true"],
        ["--max-disk", "-1", "--", "true"],
    ],
)
def test_wrong_usage(args):
    cli("watch", *args, expect=2)


def test_a_process_that_may_not_be_read_is_an_error(watch):
    job = watch.start_steps(user="bob")
    assert watch.start("--pid", job.pid, user="alice").finish(None, expect=1) == []
    assert "not watched" in watch.read("err")
