"""Compresses a stream of log segments on two threads."""

import itertools
import os
import queue
import random
import threading
import time
from pathlib import Path

import zstandard

LOG = "".join(
    f"{second} GET /item/{random.randrange(10**5)} {random.random():.4f}\n"
    for second in range(200_000)
).encode()
segments = queue.Queue(maxsize=4)


def read_segment():
    start = random.randrange(len(LOG) - 2**20)
    return LOG[start : start + 2**20]


def pack_segments():
    compressor = zstandard.ZstdCompressor(level=12)
    with open(os.devnull, "wb") as archive:
        while True:
            archive.write(compressor.compress(segments.get()))


for _ in range(2):
    threading.Thread(target=pack_segments, daemon=True).start()
began, used = time.monotonic(), time.process_time()
for number in itertools.count(1):
    segments.put(read_segment())
    if number % 40 == 0:
        print(f"{(time.process_time() - used) / (time.monotonic() - began):.2f} cores", flush=True)
        Path(os.environ["READY"]).touch()
