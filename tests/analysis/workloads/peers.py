"""Peers in lock step, on the standard library alone.

Usage: peers.py LINK FAULT SIZE CULPRITS [EXTRA_SECONDS]
Prints one line of JSON with their pids once they run. They have no rank variables.
"""

import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time

LINK, FAULT, SIZE = sys.argv[1], sys.argv[2], int(sys.argv[3])
CULPRITS = [int(each) for each in sys.argv[4].split(",")]
EXTRA = float(sys.argv[5]) if len(sys.argv) > 5 else 0.12
STEP = 0.04


def burn(seconds):
    end = time.monotonic() + seconds
    total = 0
    while time.monotonic() < end:
        for number in range(200):
            total += number * number
        total %= 97


def relax_grid():
    burn(STEP / 4)
    time.sleep(STEP * 3 / 4)


def refine_mesh():
    burn(EXTRA)


def await_licence():
    time.sleep(EXTRA)


def compress_tiles():
    subprocess.run(["sleep", str(EXTRA)], check=True)


def open_archive():
    os.read(os.pipe()[0], 1)


def find_root():
    while True:
        burn(1)


def leave_on_request():
    if signal.sigpending():
        sys.exit()


def print_progress():
    time.sleep(STEP / 25)


FAULTS = {
    "compute": refine_mesh,
    "sleep": await_licence,
    "subprocess": compress_tiles,
    "stuck": open_archive,
    "loop": find_root,
    "log": print_progress,
    "exit": leave_on_request,
    "none": lambda: None,
}


def serve_spokes(links):
    for link in links:
        link.recv(1) if LINK == "socket" else link.recv()
    for link in links:
        link.send(b"x")


def call_hub(link):
    link.send(b"x")
    link.recv(1) if LINK == "socket" else link.recv()


def meet(index, shared):
    if LINK == "barrier":
        shared.wait()
    elif LINK == "queue":
        for other, inbox in enumerate(shared):
            if other != index:
                inbox.put(index)
        for _ in range(SIZE - 1):
            shared[index].get()
    elif index == 0:
        serve_spokes([pair[0] for pair in shared])
    else:
        call_hub(shared[index - 1][1])


def simulate(index, shared, ready):
    for step in range(sys.maxsize):
        relax_grid()
        if step == 2:
            ready.release()
        if index in CULPRITS and step >= 2:
            FAULTS[FAULT]()
        meet(index, shared)


def main():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    shared = {
        "barrier": lambda: multiprocessing.Barrier(SIZE),
        "queue": lambda: [multiprocessing.Queue() for _ in range(SIZE)],
        "pipe": lambda: [multiprocessing.Pipe() for _ in range(SIZE - 1)],
        "socket": lambda: [socket.socketpair() for _ in range(SIZE - 1)],
    }[LINK]()
    ready = multiprocessing.Semaphore(0)
    peers = [multiprocessing.Process(target=simulate, args=(i, shared, ready)) for i in range(SIZE)]
    for peer in peers:
        peer.start()
    for _ in peers:
        ready.acquire()
    print(json.dumps([peer.pid for peer in peers]), flush=True)
    for peer in peers:
        peer.join()


main()
