"""Looks up addresses in threads, with a cache."""

import os
import random
import threading
import time
from pathlib import Path
from urllib.request import urlopen

cache, guard = {}, threading.Lock()


def ask_service():
    return urlopen("http://127.0.0.1:9000/0.05", timeout=5).read()


def geocode(address):
    with guard:
        if address not in cache:
            cache[address] = ask_service()
        return cache[address]


def work():
    while True:
        geocode(random.random())
        time.sleep(0.002)


for _ in range(8):
    threading.Thread(target=work).start()
Path(os.environ["READY"]).touch()
