"""Looks words up in a table, in a pool of processes."""

import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def look_up(table, word):
    return table.get(word)


def translate(pool, table, words):
    return list(pool.map(look_up, [table] * len(words), words))


if __name__ == "__main__":
    table = {f"word{n}": str(n) for n in range(100_000)}
    with ProcessPoolExecutor(2) as pool:
        while True:
            translate(pool, table, ["word1"] * 20)
            Path(os.environ["READY"]).touch()
