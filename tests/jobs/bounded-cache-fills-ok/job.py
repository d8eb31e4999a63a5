"""Renders tiles, and keeps the latest."""

import os
import random
from functools import lru_cache
from pathlib import Path


@lru_cache(2000)
def render(key):
    return os.urandom(random.randrange(20_000, 80_000))


for count in range(10**9):
    render(random.randrange(10**6))
    if count == 4000:
        Path(os.environ["READY"]).touch()
