"""Prices a book of options again whenever new quotes arrive."""

import itertools
import os
import time
from pathlib import Path

import numpy as np
from distributed import Client


def price_option(seed):
    moves = np.random.default_rng(seed).normal(0, 0.01, size=(10_000, 250))
    return float(np.maximum(np.exp(moves.sum(axis=1)) - 1, 0).mean())


def price_book(client, quote):
    return sum(client.gather(client.map(price_option, range(quote * 8, quote * 8 + 8))))


if __name__ == "__main__":
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        for quote in itertools.count():
            began = time.monotonic()
            value = price_book(client, quote)
            took = time.monotonic() - began
            print(f"{value:.3f} in {took:.3f} s", flush=True)
            if quote == 2:
                Path(os.environ["READY"]).touch()
            time.sleep(max(0, 1 - took))
