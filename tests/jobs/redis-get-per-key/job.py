"""Scores users from features that are kept in Redis."""

import os
from pathlib import Path

import redis

store = redis.Redis()


def load_features(users):
    return [store.get(f"user:{user}") for user in users]


store.mset({f"user:{user}": user for user in range(2000)})
while True:
    print(sum(map(int, load_features(range(2000)))))
    Path(os.environ["READY"]).touch()
