"""Searches in two processes, which share their best result."""

import multiprocessing
import os
import random
from pathlib import Path


def search(best, lock):
    while True:
        score = max(random.random() for _ in range(1_000_000))
        with lock:
            best["score"] = max(best["score"], score)
        Path(os.environ["READY"]).touch()


if __name__ == "__main__":
    with multiprocessing.Manager() as manager, multiprocessing.Pool(2) as pool:
        pool.starmap(search, [(manager.dict(score=0), manager.Lock())] * 2)
