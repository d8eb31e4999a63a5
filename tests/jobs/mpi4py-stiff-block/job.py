"""Steps a heat equation implicitly, with one block of material on each rank."""

import itertools
import os
import time
from pathlib import Path

import numpy as np
from mpi4py import MPI
from scipy import sparse
from scipy.sparse.linalg import cg

FIXED = os.environ.get("FIXED") == "1"
SIDE = 160
world = MPI.COMM_WORLD
random = np.random.default_rng(0)


def assemble(conductivity):
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(SIDE, SIDE))
    return (sparse.identity(SIDE**2) + conductivity * sparse.kronsum(line, line)).tocsr()


def add_sources(field):
    return 0.5 * field + random.normal(size=(20, field.size)).mean(axis=0)


def diffuse(matrix, field):
    return cg(matrix, field, rtol=1e-10)[0]


def total_energy(field):
    return world.allreduce(float(field @ field))


def advance(matrix, field):
    began = time.monotonic()
    field = diffuse(matrix, add_sources(field))
    solved = time.monotonic()
    total_energy(field)
    return field, solved - began, time.monotonic() - solved


matrix = assemble(150 if world.rank == 1 and not FIXED else 4)
field = np.zeros(SIDE**2)
for step in itertools.count(1):
    field, worked, waited = advance(matrix, field)
    if step % 20 == 0:
        print(f"rank {world.rank}: worked {worked:.3f} s, waited {waited:.3f} s", flush=True)
        Path(os.environ["READY"]).touch()
