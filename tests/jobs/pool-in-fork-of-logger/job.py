"""Squares numbers in a pool, and reports progress through a queue."""

import multiprocessing
import os
import queue
import threading
import time
from pathlib import Path

progress = queue.Queue()


def watch():
    with progress.mutex:
        time.sleep(1)


def report(number):
    progress.put(number)


def square(number):
    report(number)
    return number * number


threading.Thread(target=watch).start()
time.sleep(0.1)
with multiprocessing.get_context("fork").Pool(2) as pool:
    Path(os.environ["READY"]).touch()
    print(pool.map(square, range(10)))
