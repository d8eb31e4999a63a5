"""Summarises groups of very different sizes."""

import os
import time
from pathlib import Path

from distributed import Client


def summarise(size):
    return sum(number % 7 for number in range(size))


if __name__ == "__main__":
    with Client(
        n_workers=3, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as client:
        futures = client.map(summarise, [10**10, *range(1000, 1010)])
        time.sleep(1)
        Path(os.environ["READY"]).touch()
        client.gather(futures)
