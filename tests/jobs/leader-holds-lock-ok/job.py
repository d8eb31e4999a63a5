"""A scheduler with a standby."""

import fcntl
import multiprocessing
import os
import time
from pathlib import Path


def lead():
    with open("leader.lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        while True:
            print(sum(range(200_000)))
            Path(os.environ["READY"]).touch()
            time.sleep(0.2)


if __name__ == "__main__":
    for _ in range(2):
        multiprocessing.Process(target=lead).start()
