"""Calls a service five times a second."""

import os
import queue
import threading
import time
from pathlib import Path
from urllib.request import urlopen

tokens = queue.Queue(1)


def refill():
    while True:
        tokens.put(None)
        time.sleep(0.2)


def call():
    while True:
        tokens.get()
        urlopen("http://127.0.0.1:9000/0.05", timeout=5).read()
        Path(os.environ["READY"]).touch()


for target in [refill, call, call, call, call]:
    threading.Thread(target=target).start()
