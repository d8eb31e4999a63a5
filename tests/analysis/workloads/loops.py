"""Jobs that run a loop. Usage: loops.py NAME [MILLISECONDS...]

On SIGUSR1 it prints the mean time of the steps since the signal before, by its own clock.
"""

import asyncio
import gc
import hashlib
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time

times = []


def report(*_):
    print((times[-1] - times[0]) / (len(times) - 1) if len(times) > 1 else 0, flush=True)
    times.clear()


def compute(milliseconds):
    end = time.thread_time() + milliseconds / 1000
    while time.thread_time() < end:
        pass


def augment(milliseconds):
    time.sleep(milliseconds / 1000)


def forward(milliseconds):
    compute(milliseconds)


def store(milliseconds):
    time.sleep(milliseconds / 1000)


def steps(augmenting, computing, storing):
    while True:
        times.append(time.monotonic())
        if augmenting:
            augment(augmenting)
        forward(computing)
        store(storing)


def workers(count):
    def work():
        while True:
            augment(80)
            store(80)

    for _ in range(int(count)):
        threading.Thread(target=work).start()
    signal.pause()


def pauses():
    while True:
        for _ in range(8):
            forward(5)
            store(25)
            augment(25)
        checkpoint()


def checkpoint():
    time.sleep(0.3)


def collecting():
    catalogue = [[number] for number in range(500_000)]
    while catalogue:
        gc.collect()
        time.sleep(0.02)


def leaking(keep=True):
    pages = []
    while True:
        pages.append(b"x" * 500_000)
        if not keep and len(pages) == 40:
            pages.clear()
        time.sleep(0.02)


def recycling():
    leaking(keep=False)


def starved():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for _ in range(2):
        os.spawnlp(os.P_NOWAIT, "sh", "sh", "-c", "while :; do :; done")
    compute(99_000)


def beating():
    def beat():
        while True:
            time.sleep(0.01)

    threading.Thread(target=beat, daemon=True).start()
    compute(99_000)


def echo(server):
    connection, _ = server.accept()
    while data := connection.recv(16):
        connection.sendall(data)


def chatty():
    with socket.create_server(("127.0.0.1", 0)) as server:
        if os.fork() == 0:
            echo(server)
        connection = socket.create_connection(server.getsockname())
    reader = connection.makefile("rb")
    while True:
        connection.sendall(b"\n")
        reader.readline()


def hash_password():
    hashlib.pbkdf2_hmac("sha256", b"a", b"b", 1_000_000)


async def long_turns():
    async def log_in():
        while True:
            hash_password()
            await asyncio.sleep(0.1)

    server = await asyncio.start_server(print, "127.0.0.1", 0)
    await asyncio.gather(server.serve_forever(), log_in())


def sends_table():
    table = {str(number): number for number in range(50_000)}
    with multiprocessing.get_context("fork").Pool(1) as pool:
        while True:
            pool.apply(len, [table])


async def piling():
    async def await_reply(message):
        await asyncio.Event().wait()
        return message

    tasks = []
    while True:
        tasks += [asyncio.create_task(await_reply(os.urandom(20_000))) for _ in range(20)]
        await asyncio.sleep(0.02)


signal.signal(signal.SIGUSR1, report)
print(f"[{os.getpid()}]", flush=True)
asyncio.run(globals()[sys.argv[1]](*map(float, sys.argv[2:])))
