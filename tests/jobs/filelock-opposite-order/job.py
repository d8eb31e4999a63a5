"""Keeps a package store: one process adds to it, and another prunes it."""

import itertools
import multiprocessing
import os
import time
from pathlib import Path

from filelock import FileLock

FIXED = os.environ.get("FIXED") == "1"
STORE = Path("store")


def add_package(number):
    with FileLock("store.lock"):
        time.sleep(0.05)  # The download.
        (STORE / f"{number:06}").write_bytes(os.urandom(4096))
        with FileLock("index.lock"):
            Path("index").write_text("\n".join(os.listdir(STORE)))


def prune_packages():
    outer, inner = ("store.lock", "index.lock") if FIXED else ("index.lock", "store.lock")
    with FileLock(outer), FileLock(inner):
        packages = sorted(STORE.iterdir())
        for package in packages[:-5]:
            package.unlink()
        Path("index").write_text("\n".join(package.name for package in packages[-5:]))


def mirror():
    for number in itertools.count():
        add_package(number)
        print(f"{time.monotonic():.1f} added {number}", flush=True)
        time.sleep(0.02 if number < 40 else 0.5)  # It catches up first.


def janitor():
    while True:
        time.sleep(0.4)
        prune_packages()


if __name__ == "__main__":
    STORE.mkdir()
    workers = [multiprocessing.Process(target=target) for target in (mirror, janitor)]
    for worker in workers:
        worker.start()
    time.sleep(4)
    Path(os.environ["READY"]).touch()
    for worker in workers:
        worker.join()
