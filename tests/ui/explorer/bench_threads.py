"""Switching quickly between the 50 threads of a 65 MB profile."""

import random
import re
import time
from pathlib import Path

from support import make_profile

SAMPLES = 370_000
SWITCHES = 300


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


def longest_stall(button):
    """The main loop answers these calls, so their delay is its delay."""
    stalls = []
    for call in (button.activate, *[button.box] * 10):
        start = time.monotonic()
        call()
        stalls.append(time.monotonic() - start)
        time.sleep(0.005)
    return max(stalls)


def test_it_stays_responsive_in_bounded_memory(desktop, folder, monkeypatch):
    monkeypatch.setattr(make_profile, "THREADS", [(f"t{i}", 4100 + i, 2) for i in range(50)])
    model = make_profile.Model(random.Random(1), SAMPLES // 6)
    with open(folder / "large.json", "w") as out:
        make_profile.write_speedscope(model, model.draw(SAMPLES), out)
    window = desktop.open()
    start = time.monotonic()
    window.action("open", repr(str(folder / "large.json")))
    window.wait_for("What Was Checked")
    window.key("alt+2")
    window.wait_for("% in total")
    opening = time.monotonic() - start
    buttons = [node for node in window.nodes("button") if node.name.startswith("Show only")]
    assert len(buttons) >= 20

    stalls, peaks = [], []
    for i in range(SWITCHES):
        stalls.append(longest_stall(buttons[i % len(buttons)]))
        peaks.append(peak_megabytes(window.process.pid))
    growth = peaks[-1] / peaks[SWITCHES // 3]
    print(
        f"\n{(folder / 'large.json').stat().st_size / 1e6:.0f} MB, {len(buttons)} threads in turn:"
        f" longest stall {max(stalls) * 1000:.0f} ms, {max(stalls) / opening:.2f}x the opening"
        f" (target 0.1x); peak {peaks[-1]:.0f} MB, {growth:.2f}x that after a third (target 1.1x)"
    )
    assert max(stalls) < opening / 10 and growth < 1.1
