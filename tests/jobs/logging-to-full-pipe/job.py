"""Handles messages in threads, and logs each."""

import logging
import os
import threading
from pathlib import Path

logging.basicConfig(level=logging.INFO)


def handle(number):
    logging.info("handled message %d of %s", number, "orders" * 20)


def work():
    for number in range(10**9):
        handle(number)


for _ in range(4):
    threading.Thread(target=work).start()
Path(os.environ["READY"]).touch()
