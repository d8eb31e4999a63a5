"""50 threads compute and doze in turns, 36 frames deep."""

import difflib
import json
import threading
import time


def work():
    while True:
        difflib.SequenceMatcher(None, json.dumps(list(range(40))), str(list(range(9, 50)))).ratio()
        time.sleep(0.001)


def descend(depth):
    return descend(depth - 1) if depth else work()


print("{}", flush=True)
for _ in range(50):
    threading.Thread(target=descend, args=[30]).start()
