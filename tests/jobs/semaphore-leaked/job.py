"""Uploads files, three at a time."""

import os
import threading
import time
from pathlib import Path

slots = threading.Semaphore(3)


def upload(number):
    slots.acquire()
    if number % 7 == 0:
        return
    time.sleep(0.01)
    slots.release()


def work():
    for number in range(10**6):
        upload(number)


threads = [threading.Thread(target=work) for _ in range(6)]
for thread in threads:
    thread.start()
Path(os.environ["READY"]).touch()
for thread in threads:
    thread.join()
