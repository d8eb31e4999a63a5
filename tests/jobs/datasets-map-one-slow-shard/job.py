"""Counts words in a dataset that is sorted by length."""

import os
from pathlib import Path

import datasets


def count_words(row):
    if row["length"] > 10:
        Path(os.environ["READY"]).touch()
    return {"words": sum(number % 3 for number in range(row["length"]))}


rows = datasets.Dataset.from_dict({"length": [10] * 2000 + [5_000_000] * 1000})
rows.map(count_words, num_proc=3)
