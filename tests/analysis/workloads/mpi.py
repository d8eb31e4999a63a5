"""Ranks whose waits have no frame, and spin. Usage: mpi.py FAULT"""

import json
import os
import sys
import time

from mpi4py import MPI

world = MPI.COMM_WORLD


def advance(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for number in range(200):
            number *= number


def rebuild_neighbours():
    advance(0.4)


def read_restart():
    time.sleep(600)


def total_energy():
    return world.allreduce(1.0)


pids = world.gather(os.getpid())
if world.rank == 0:
    print(json.dumps(pids), flush=True)
while True:
    advance(0.2)
    if world.rank == 1 and sys.argv[1] == "straggler":
        rebuild_neighbours()
    if world.rank == 1 and sys.argv[1] == "hang":
        read_restart()
    total_energy()
