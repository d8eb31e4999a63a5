"""Recording, opening and closing again and again leaves nothing behind."""

import os
import re
import shutil
import statistics
from pathlib import Path

from support.programs import wait_until
from support.window_jobs import configure, settings_file, start_ranks, wait_for_report

CYCLES = int(os.environ.get("STAKEOUT_SOAK_CYCLES", "200"))


def count_descendants(pid):
    children = " ".join(p.read_text() for p in Path(f"/proc/{pid}/task").glob("*/children"))
    return sum(1 + count_descendants(child) for child in children.split())


def measure(pid):
    kilobytes = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return int(kilobytes), len(os.listdir(f"/proc/{pid}/fd")), count_descendants(pid)


def test_memory_descriptors_and_children_stay_flat(desktop, spawn, folder):
    reports = configure(desktop, duration=1)
    start_ranks(spawn, folder, 2)
    # GTK 4.8 leaks when it is read over AT-SPI. Without a fixed threshold, glibc keeps a freed
    # window buffer at some point, which looks like a leak and then gives real ones room to hide.
    window = desktop.open(env={"GTK_A11Y": "none", "MALLOC_MMAP_THRESHOLD_": "131072"})

    def start():
        window.action("search", "'train.py'")
        window.action("record")
        return reports.exists()

    readings = []
    wait_until(start, "the first recording")
    for cycle in range(CYCLES):
        if cycle > 0:
            window.action("record")
        saved, report = wait_for_report(reports)
        assert report["total"] > 0
        wait_until(lambda s=saved: s.name in settings_file(desktop).read_text(), "it to open")
        window.screenshot(folder / "drawn.png")
        window.action("back")
        shutil.rmtree(saved)
        readings.append(measure(window.process.pid))

    quarter = CYCLES // 4
    early, late = (
        [statistics.median_low(column) for column in zip(*part, strict=True)]
        for part in (readings[quarter : 2 * quarter], readings[-quarter:])
    )
    print(f"kB, descriptors and children: {early} early, {late} late")
    assert late[0] < early[0] * 1.05
    assert late[1] <= early[1] and late[2] <= early[2]
