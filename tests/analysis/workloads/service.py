"""Programs in one process, each fault with a healthy twin. Usage: service.py NAME"""

import asyncio
import hashlib
import http.server
import json
import os
import queue
import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

stock, orders = threading.Lock(), threading.Lock()


def start(target, *args):
    threading.Thread(target=target, args=args, daemon=True).start()


def forever(function, *args):
    while True:
        function(*args)


def announce():
    print(json.dumps([os.getpid()]), flush=True)


def heartbeat():
    while True:
        time.sleep(0.05)


def score_words():
    total = 0
    for number in range(100_000):
        total += len(str(number))
    return total


def hash_blocks(block=bytes(2**24)):
    hashlib.sha256(block)


def restock(both_hold):
    with stock:
        both_hold()
        with orders:
            pass


def ship(both_hold, first, second):
    with first:
        both_hold()
        with second:
            pass


def run_threads(function):
    for _ in range(3):
        start(forever, function)
    announce()
    heartbeat()


def deadlock():
    met = threading.Barrier(3)
    start(restock, met.wait)
    start(ship, met.wait, orders, stock)
    met.wait()
    announce()
    heartbeat()


def ordered_locks():
    start(forever, restock, lambda: time.sleep(0.01))
    start(forever, ship, lambda: time.sleep(0.01), stock, orders)
    announce()
    heartbeat()


def take_tasks(tasks):
    while True:
        tasks.get()


def parked():
    pool = ThreadPoolExecutor(3)
    list(pool.map(time.sleep, [0.01] * 3))
    for tasks in [queue.Queue(), queue.SimpleQueue()] * 2:
        start(take_tasks, tasks)
    start(heartbeat)
    server = http.server.HTTPServer(("127.0.0.1", 0), Prices)
    announce()
    server.serve_forever()


class Prices(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(0.1)
        self.send_response(200)
        self.end_headers()

    def log_message(self, *args):
        pass


def quote(url):
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).close()


def client():
    server = http.server.HTTPServer(("127.0.0.1", 0), Prices)
    if os.fork() == 0:
        server.serve_forever()
    announce()
    forever(quote, f"http://127.0.0.1:{server.server_port}/")


def export_rows(rows=[{"id": n, "tags": ["a", "b"]} for n in range(500)]):  # noqa: B006
    json.dumps(rows, indent=1)


def hot():
    announce()
    forever(export_rows)


async def look_up(blocks):
    while True:
        if blocks:
            time.sleep(0.05)
        await asyncio.sleep(0.01)


async def serve(blocks):
    announce()
    await asyncio.gather(look_up(blocks), look_up(False))


def sleeper():
    announce()
    time.sleep(600)


{
    "gil": lambda: run_threads(score_words),
    "native-threads": lambda: run_threads(hash_blocks),
    "deadlock": deadlock,
    "ordered-locks": ordered_locks,
    "parked": parked,
    "client": client,
    "hot": hot,
    "blocked-loop": lambda: asyncio.run(serve(True)),
    "free-loop": lambda: asyncio.run(serve(False)),
    "sleeper": sleeper,
}[sys.argv[1]]()
