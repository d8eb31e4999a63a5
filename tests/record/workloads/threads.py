"""One thread counts while COUNT others wait, 35 frames deep. Each input line prints the count."""

import sys
import threading

count = 0


def descend(depth, action):
    return descend(depth - 1, action) if depth else action()


def run():
    global count
    while True:
        count += 1


for _ in range(int(sys.argv[1])):
    threading.Thread(target=descend, args=(32, threading.Event().wait), daemon=True).start()
if "busy" in sys.argv:
    threading.Thread(target=descend, args=(32, run), daemon=True).start()
print("ready", flush=True)
for _ in sys.stdin:
    print(count, flush=True)
