"""The demo job."""

import subprocess

from support.programs import APP, wait_until

# Here the test run, itself a Python process, is out of sight.
ALONE = ("unshare", "--pid", "--fork", "--kill-child", "--mount-proc", APP)


def test_empty_list_offers_the_demo(desktop):
    window = desktop.open(program=ALONE)
    window.wait_for("No Python Processes")
    window.key("Return")
    window.wait_for("Rank 3", "label")
    window.wait_for("4 processes to sample")


def test_demo_ends_with_the_window(desktop):
    def running():
        return subprocess.run(["pgrep", "-f", "demo_train"], capture_output=True).stdout.split()

    window = desktop.open("--demo")
    window.wait_for("Rank 3", "label")
    assert len(running()) >= 4
    window.quit()
    wait_until(lambda: not running(), "the demo to end")
