"""Two processes that swap their tables."""

import multiprocessing
import os
from pathlib import Path


def exchange(connection):
    connection.send(bytes(5_000_000))
    return connection.recv()


if __name__ == "__main__":
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=exchange, args=[theirs]).start()
    Path(os.environ["READY"]).touch()
    exchange(ours)
