"""Hands lines to workers."""

import multiprocessing
import os
from pathlib import Path


def work(lines):
    for line in iter(lines.get, None):
        print(line)


def process_all():
    lines = multiprocessing.Queue()
    workers = [multiprocessing.Process(target=work, args=[lines]) for _ in range(3)]
    for worker in workers:
        worker.start()
    for line in ["a", "b", None]:
        lines.put(line)
    Path(os.environ["READY"]).touch()
    for worker in workers:
        worker.join()


if __name__ == "__main__":
    process_all()
