"""Two ranks that swap the edges of their grids."""

import os
from pathlib import Path

from mpi4py import MPI

world = MPI.COMM_WORLD


def swap_edges(edge):
    theirs = world.recv(source=1 - world.rank)
    world.send(edge, dest=1 - world.rank)
    return theirs


Path(os.environ["READY"]).touch()
swap_edges([0.0] * 100)
