"""Builds an index in the background."""

import os
import threading
from pathlib import Path

state = {"done": False}


def build_index():
    for number in range(10**10):
        str(number).encode()
    state["done"] = True


def wait_for_index():
    while not state["done"]:
        pass


threading.Thread(target=build_index).start()
Path(os.environ["READY"]).touch()
wait_for_index()
