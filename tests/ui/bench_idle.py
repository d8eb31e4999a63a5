"""What the window costs while it only refreshes its list."""

import time

from support.programs import PYTHON, cpu_seconds
from support.remote import children_of
from support.window_jobs import start_ranks

SECONDS = 20


def cpu_seconds_with_agent(pid):
    return sum(map(cpu_seconds, [pid, *children_of(pid)]))


def test_idle_window_with_2000_processes(desktop, spawn, folder):
    spawn("sh", "-c", "for i in $(seq 1950); do sleep 600 & done; wait")
    for number in range(42):
        spawn(PYTHON, "-S", "-c", "import time; time.sleep(600)", number)
    start_ranks(spawn, folder, 8)
    window = desktop.open(env={"GTK_A11Y": "none", "G_SLICE": ""})
    time.sleep(10)

    before = cpu_seconds_with_agent(window.process.pid)
    time.sleep(SECONDS)
    share = (cpu_seconds_with_agent(window.process.pid) - before) / SECONDS
    print(f"\nidle window and agent, 2,000 processes: {share:.2%} of a core (target: under 2%)")
    assert share < 0.02
