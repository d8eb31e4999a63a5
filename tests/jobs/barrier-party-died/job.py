"""Four threads that step through a simulation together."""

import os
import threading
from pathlib import Path

barrier = threading.Barrier(4)


def simulate(part):
    for step in range(10**6):
        print(1 / (part + 5 - step) if part == 0 else 0)
        barrier.wait()


threads = [threading.Thread(target=simulate, args=[part]) for part in range(4)]
for thread in threads:
    thread.start()
Path(os.environ["READY"]).touch()
for thread in threads:
    thread.join()
