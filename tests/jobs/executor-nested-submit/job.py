"""Copies folders, and their files, in one thread pool."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

pool = ThreadPoolExecutor(4)


def sync_file(name):
    return len(name)


def sync_folder(name):
    time.sleep(0.1)
    return sum(pool.map(sync_file, [f"{name}/{n}" for n in range(5)]))


Path(os.environ["READY"]).touch()
print(list(pool.map(sync_folder, "abcdefgh")))
