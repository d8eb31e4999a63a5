"""Parses logs with Dask's threads."""

import os
from pathlib import Path

import dask


def parse_log(seed):
    return sum(len(str(number * seed).split("1")) for number in range(500_000))


Path(os.environ["READY"]).touch()
dask.compute([dask.delayed(parse_log)(seed) for seed in range(2000)], num_workers=4)
