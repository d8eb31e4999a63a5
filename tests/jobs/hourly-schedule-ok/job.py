"""Runs a backup every hour."""

import os
import signal
import threading
import time
from pathlib import Path

due, wake, stop = [], threading.Condition(), threading.Event()


def schedule():
    while True:
        time.sleep(3600)
        with wake:
            due.append("backup")
            wake.notify()


def run_due():
    while True:
        with wake:
            wake.wait_for(lambda: due)
            print(due.pop())


signal.signal(signal.SIGTERM, lambda *_: stop.set())
for target in [schedule, run_due]:
    threading.Thread(target=target, daemon=True).start()
Path(os.environ["READY"]).touch()
stop.wait()
