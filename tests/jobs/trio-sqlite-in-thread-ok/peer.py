"""Thirty sensors, each with a few readings a second."""

import os
import random
import socket
import threading
import time
from pathlib import Path


def report(sensor):
    link = socket.socket()
    while link.connect_ex(("127.0.0.1", 7000)):
        time.sleep(0.2)
    Path(os.environ["READY"]).touch()
    while True:
        time.sleep(random.uniform(0.1, 0.5))
        began = time.monotonic()
        link.sendall(f"{sensor} {random.random()}\n".encode())
        link.recv(100)
        print(f"answered in {time.monotonic() - began:.4f} s", flush=True)


for sensor in range(30):
    threading.Thread(target=report, args=(sensor,)).start()
