"""The window among other programs: drops, notifications, suspend, and a Flatpak's sandbox."""

import subprocess
from pathlib import Path

import pytest
from support.programs import APP, PYTHON, wait_until
from support.targets import running
from support.watching import Watch
from support.window import APP_ENV, xdotool
from support.window_jobs import configure, select, start_script, wait_for_report

# A file in / marks a Flatpak, so the window gets a root of its own.
AS_FLATPAK = """set -e
mount -t tmpfs root "$0" && cd "$0"
for each in bin dev etc lib lib64 proc run usr var; do
  [ ! -e /$each ] || { mkdir $each && mount --rbind /$each $each; }
done
mkdir tools && ln -s /bin/false tools/flatpak-spawn
echo 'main;from_a_colleague 500' >stacks.txt
printf '[Application]\\nname=io.github.stakeout.Stakeout\\n' >.flatpak-info
PATH=/tools:$PATH exec chroot . "$@"
"""


@pytest.fixture
def peer(desktop, spawn, folder, request):
    """Its window, and a function that gives the calls which it has had."""
    (folder / "stacks.txt").write_text("main;dropped_here 500\n")
    with (folder / "calls").open("w") as calls:
        script = Path(__file__).with_name("desktop_peer.py")
        env = APP_ENV | {"GTK_A11Y": "none", "G_DEBUG": ""}
        spawn(
            PYTHON,
            script,
            getattr(request, "param", None) or folder / "stacks.txt",
            stdout=calls,
            env=env,
        )
    window = wait_until(lambda: xdotool("search", "--onlyvisible", "--name", "^Peer$"), "the peer")
    xdotool("windowmove", window, 1300, 100)
    return window, (folder / "calls").read_text


@pytest.mark.parametrize(
    "peer",
    [None, "Thread 7 (idle)\n    dropped_here (a.py:1)\n"],
    ids=["file", "text"],
    indirect=True,
)
def test_a_dropped_file_or_text_opens(desktop, peer):
    window = desktop.open()
    window.resize(900, 600)
    window.wait_for("Python process", "label")
    xdotool("mousemove", "--window", peer[0], 60, 90, "sleep", 1, "mousedown", 1)
    for x in range(1250, 300, -150):
        xdotool("mousemove", x, 300, "sleep", 0.4)
    xdotool("sleep", 1, "mouseup", 1)
    window.wait_for("dropped_here")


def test_a_long_recording_holds_off_suspend_and_notifies(desktop, spawn, folder, peer):
    other_window, calls = peer
    configure(desktop, duration=11)
    start_script(spawn, folder, "<b>serve.py")
    window = desktop.open()
    select(window, "serve.py")
    window.key("Return")
    wait_until(lambda: "'Recording', 5)" in calls(), "logout and suspend to be held off")
    xdotool("windowactivate", "--sync", other_window)
    wait_until(lambda: "'Recording Finished', '‹b›serve.py'" in calls(), "the notification")
    wait_until(lambda: "Uninhibit (7,)" in calls(), "suspend to be allowed")


def test_the_live_view_gives_a_verdict_and_keeps_watching(desktop, spawn, folder, peer):
    _, calls = peer
    reports = configure(desktop)
    watch = Watch(spawn, folder)
    job = watch.start_steps()
    window = desktop.open()
    select(window, "steps.py")
    window.key("t")
    window.wait_for("fit")
    window.press("Keep Watching")
    wait_until(lambda: len(running("stakeout-probe")) == 2, "the watch")
    watch.plant("deadlock")
    window.wait_for("is deadlocked")
    window.press("Back")
    wait_until(lambda: len(running("stakeout-probe")) == 1, "only the watch to go on")
    job.kill()
    wait_until(lambda: "'Problem in steps.py'" in calls(), "the notification")
    assert "killed by signal 9" in calls() and "['default', " in calls()
    assert wait_for_report(reports)[1]["findings"][0]["function"] == "lock_both"


def test_without_host_access_profiles_still_open(desktop, folder):
    window = desktop.open(program=["unshare", "--mount", "sh", "-c", AS_FLATPAK, folder, APP])
    window.wait_for("No Access to This Computer")
    window.wait_for("flatpak override")
    window.action("open", "'/stacks.txt'")
    window.wait_for("from_a_colleague")


@pytest.fixture
def yama():
    """The file with a scope, which the kernel does not enforce."""
    subprocess.run(["mount", "-t", "tmpfs", "kernel", "/proc/sys/kernel"], check=True)
    Path("/proc/sys/kernel/yama").mkdir()
    yield Path("/proc/sys/kernel/yama/ptrace_scope")
    subprocess.run(["umount", "--lazy", "/proc/sys/kernel"], check=True)


def test_sysctl_is_offered_only_where_it_helps(desktop, spawn, folder, yama):
    configure(desktop, "alice", duration=1)
    start_script(spawn, folder, "serve.py", user="alice")
    yama.write_text("3\n")
    window = desktop.open(user="alice")
    select(window, "serve.py")
    window.key("Return")
    window.wait_for("Cannot Attach")
    assert not [text for text in window.texts() if "Authenticate" in text or "sudo sysctl" in text]
    window.key("Escape")
    window.quit()

    yama.write_text("2\n")
    window = desktop.open(user="alice")
    select(window, "serve.py")
    window.key("Return")
    window.wait_for("sudo sysctl kernel.yama.ptrace_scope=0")
    yama.write_text("0\n")
    window.wait_for("crunch_numbers")
