"""Hashes records in stages."""

import hashlib
import multiprocessing
import os
import threading
from pathlib import Path


def read(records):
    while True:
        records.put(os.urandom(20_000))


def digest(records, digests):
    while True:
        digests.put(hashlib.pbkdf2_hmac("sha256", records.get(), b"salt", 50_000))


if __name__ == "__main__":
    records, digests = multiprocessing.Queue(8), multiprocessing.Queue(8)
    threading.Thread(target=read, args=[records]).start()
    for _ in range(2):
        multiprocessing.Process(target=digest, args=[records, digests]).start()
    while True:
        print(digests.get().hex())
        Path(os.environ["READY"]).touch()
