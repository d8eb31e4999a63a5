"""Faults that a test plants by making a file, and the truth about them."""

import json
import os
import time
from pathlib import Path

FOLDER = Path(os.environ["PLANTS"])


def is_planted(name):
    """True once, in one process."""
    try:
        (FOLDER / name).unlink()
    except FileNotFoundError:
        return False
    return True


def tell(start, seconds):
    truth = {"pid": os.getpid(), "start": start, "seconds": seconds}
    (FOLDER / "truth.json").write_text(json.dumps(truth))


def burn(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        sum(range(200))


def renew_lease(seconds):
    tell(time.time(), seconds)
    time.sleep(seconds)


def rebuild_index(seconds):
    tell(time.time(), seconds)
    burn(seconds)


def read_shard():
    tell(time.time(), None)
    os.read(os.pipe()[0], 1)


def maybe_fail():
    if is_planted("sleep"):
        renew_lease(float(os.environ.get("STALL_SECONDS", 3)))
    if is_planted("compute"):
        rebuild_index(3)
    if is_planted("hang"):
        read_shard()
