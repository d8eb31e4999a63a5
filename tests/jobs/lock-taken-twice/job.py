"""A cache, with a thread that reports its size."""

import os
import threading
import time
from pathlib import Path


class Cache:
    def __init__(self):
        self.lock, self.items = threading.Lock(), {}

    def evict(self):
        with self.lock:
            self.items.popitem()

    def put(self, key):
        with self.lock:
            self.items[key] = key
            if len(self.items) > 100:
                self.evict()


def report(cache):
    while True:
        print(len(cache.items), flush=True)
        time.sleep(1)


cache = Cache()
threading.Thread(target=report, args=[cache], daemon=True).start()
Path(os.environ["READY"]).touch()
for key in range(1000):
    cache.put(key)
