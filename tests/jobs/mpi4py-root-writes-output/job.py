"""A solver that writes its field at every step."""

import os
from pathlib import Path

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD


def relax(field):
    for _ in range(40):
        field = (np.roll(field, 1) + np.roll(field, -1)) / 2
    return field


def write_field(parts):
    np.savetxt("field.txt", np.concatenate(parts)[::10])


field = np.random.rand(200_000)
while True:
    field = relax(field)
    parts = world.gather(field)
    if world.rank == 0:
        write_field(parts)
    world.bcast(None)
    Path(os.environ["READY"]).touch()
