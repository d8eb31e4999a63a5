"""Collects readings in a table."""

import os
from pathlib import Path

import numpy as np
import pandas as pd


def read_sensor():
    return pd.DataFrame(np.random.rand(1, 20))


def append_row(table, row):
    return pd.concat([table, row], ignore_index=True)


table = pd.DataFrame(np.zeros((40_000, 20)))
Path(os.environ["READY"]).touch()
while True:
    table = append_row(table, read_sensor())
