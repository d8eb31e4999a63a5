"""Filters a signal in blocks, and summarises each window of blocks."""

import os
import time
from pathlib import Path

import numba
import numpy as np

random = np.random.default_rng(0)


@numba.njit
def smooth(samples, weight):
    result = np.empty_like(samples)
    level = 0.0
    for i in range(samples.size):
        level += weight * (np.tanh(samples[i]) - level)
        result[i] = level
    return result


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) // 256


def summarise_window():
    began, before = time.monotonic(), resident_megabytes()
    blocks = []
    for number in range(1, 31):
        blocks.append(smooth(random.normal(size=650_000), 0.01))
        time.sleep(max(0, began + number / 10 - time.monotonic()))
    peak = max(block.max() for block in blocks)
    return f"peak {peak:.3f}; {before} to {resident_megabytes()} MB"


smooth(np.zeros(1), 0.01)
while True:
    print(summarise_window(), f"({len(smooth.signatures)} compiled)", flush=True)
    Path(os.environ["READY"]).touch()
