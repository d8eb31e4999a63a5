"""Draws a heat map for each scan that arrives."""

import io
import itertools
import os
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

FIXED = os.environ.get("FIXED") == "1"
plt.switch_backend("agg")
random = np.random.default_rng(0)


def next_scan():
    time.sleep(0.15)
    return random.random((400, 400))


def draw_scan(scan, title):
    figure, axes = plt.subplots(figsize=(8, 6))
    axes.imshow(scan)
    axes.set_title(title)
    picture = io.BytesIO()
    figure.savefig(picture, format="jpeg")
    if FIXED:
        figure.clear()
        plt.close(figure)
    return picture.getvalue()


for number in itertools.count(1):
    Path("latest.jpg").write_bytes(draw_scan(next_scan(), f"Scan {number}"))
    if number % 5 == 0:
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        print(f"{time.monotonic():.1f} scan {number}: {pages // 256} MB", flush=True)
    if number == 15:
        Path(os.environ["READY"]).touch()
