"""Counts events, and prints the count on a timer."""

import os
import signal
import threading
from pathlib import Path

lock, counts = threading.Lock(), {}


def snapshot():
    with lock:
        return dict(counts)


def on_alarm(*_):
    print(snapshot())


def count(word):
    with lock:
        counts[word] = sum(range(100_000))


signal.signal(signal.SIGALRM, on_alarm)
signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
Path(os.environ["READY"]).touch()
while True:
    count("a")
