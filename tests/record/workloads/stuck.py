"""A rank of four: rank 3 never reaches the barrier, whose lock the test holds on FILE."""

import fcntl
import os
import sys


def all_reduce(file):
    print("ready", flush=True) or fcntl.flock(file, fcntl.LOCK_SH)


def read_shard(token):
    print("ready", flush=True) or os.read(os.pipe()[0], len(token))


with open(sys.argv[1]) as barrier:
    read_shard("sesame-42") if os.environ["RANK"] == "3" else all_reduce(barrier)
