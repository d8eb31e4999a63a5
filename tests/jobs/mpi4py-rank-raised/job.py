"""Builds one histogram from the detector readings of all ranks."""

import itertools
import os
import time
from pathlib import Path

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
random = np.random.default_rng(world.rank)


def read_run(number):
    readings = random.normal(size=200_000)
    if (world.rank, number) == (1, 40):
        readings[17] = np.nan
    return readings


def bin_readings(readings):
    return np.histogram(np.asarray_chkfinite(readings), bins=256, range=(-5, 5))[0]


def merge_counts(counts):
    total = np.empty_like(counts)
    world.Allreduce(counts, total)
    return total


for number in itertools.count():
    total = merge_counts(bin_readings(read_run(number)))
    if world.rank == 0 and number >= 39:
        print(f"{time.monotonic():.1f} run {number}: {total.sum()} readings", flush=True)
        Path(os.environ["READY"]).touch()
