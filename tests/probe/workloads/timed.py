"""Times its own functions by state. Each line of input gets the seconds since the line before."""

import ctypes
import gc
import json
import operator
import os
import socket
import sys
import threading
import time
from collections import Counter
from types import FunctionType

# Unlike os.pread(), this keeps the GIL.
pread = ctypes.PyDLL(None).pread
seconds = Counter()


class Clocks:
    collecting = 0

    def __init__(self):
        self.file = os.open("/proc/thread-self/schedstat", os.O_RDONLY)
        self.text = ctypes.create_string_buffer(96)

    def read(self):
        cpu = time.thread_time()  # first, since the kernel often takes the core away here
        pread(self.file, self.text, 95, 0)
        queued = int(self.text.value.split()[1]) / 1e9
        return time.monotonic(), cpu, queued, Clocks.collecting


def time_collection(phase, info):
    Clocks.collecting += time.thread_time() * (1 if phase == "stop" else -1)


def timed(function, clocks):
    """A copy of this has the function's name, so that reading the clocks counts as its own."""
    function()
    return clocks.read()


def repeat(**rest_of):
    """Calls each in turn. Its state is given for the time that is neither CPU time nor queued."""
    clocks = Clocks()
    copies = {name: FunctionType(timed.__code__.replace(co_name=name), {}) for name in rest_of}
    after = clocks.read()
    while True:
        for name, rest in rest_of.items():
            before, after = after, copies[name](globals()[name], clocks)
            wall, cpu, queued, collecting = map(operator.sub, after, before)
            seconds[f"{name} running"] += cpu - collecting
            seconds[f"{name} gc"] += collecting
            seconds[f"{name} queued"] += queued
            seconds[f"{name} {rest}"] += wall - cpu - queued


def spin(count):
    for _ in range(count):
        pass


def compute():
    spin(60_000)


def compute_long():
    spin(600_000)


def nap():
    time.sleep(0.002)


def nap_long():
    time.sleep(0.01)


def ask():
    connection.send(b"?")
    connection.recv(1)


def walk_rows():
    return sum(row["a"] * row["b"] for _, row in table.iterrows())


def allocate():
    kept = [[] for _ in range(30_000)]
    gc.collect()
    return kept


def early():
    time.sleep(0.0001)
    while time.monotonic() % 0.01 < 0.003:
        pass


def late():
    time.sleep(0.01 - time.monotonic() % 0.01)


def report():
    for _ in sys.stdin:
        print(json.dumps(seconds), flush=True)
        seconds.clear()


def start(function, **kwargs):
    threading.Thread(target=function, kwargs=kwargs, daemon=True).start()


mode = sys.argv[1]
if mode == "milliseconds":
    connection, other = socket.socketpair()
    if os.fork() == 0:
        while other.recv(1):
            time.sleep(0.001)
            other.send(b"!")
    start(repeat, compute="running", ask="waiting", nap="waiting")
elif mode == "iterrows":
    import pandas

    table = pandas.DataFrame({"a": range(100), "b": 0.5})
    start(repeat, walk_rows="running", compute="running")
elif mode == "gil":
    start(repeat, compute_long="gil")
    start(repeat, compute="gil")
elif mode == "gc":
    heap = [[] for _ in range(200_000)]
    gc.callbacks.append(time_collection)
    start(repeat, allocate="running", compute_long="running")
elif mode == "in-step":
    start(repeat, early="waiting", late="waiting")
elif mode == "long":
    start(repeat, compute_long="running", nap_long="waiting")
elif mode == "shared-core":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    if os.fork() == 0:
        spin(10**12)
    start(repeat, compute_long="running", nap_long="waiting")
print("{}", flush=True)
report()
