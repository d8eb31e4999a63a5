"""A master with its workers."""

import os
import random
from pathlib import Path

from mpi4py import MPI

world = MPI.COMM_WORLD


def hand_out():
    while True:
        world.send(random.random(), dest=1)
        world.recv(source=1)
        Path(os.environ["READY"]).touch()


def simulate(seed):
    return sum(step * seed % 7 for step in range(1_000_000))


def work():
    while True:
        world.send(simulate(world.recv(source=0)), dest=0)


if world.rank == 0:
    hand_out()
else:
    work()
