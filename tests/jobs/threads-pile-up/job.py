"""Sends messages, and waits for a receipt for each."""

import os
import threading
import time
from pathlib import Path


def await_receipt(receipt):
    receipt.wait()


Path(os.environ["READY"]).touch()
while True:
    threading.Thread(target=await_receipt, args=[threading.Event()]).start()
    time.sleep(0.03)
