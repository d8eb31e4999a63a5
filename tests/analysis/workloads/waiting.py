"""Programs that wait, some for work and some for good. Usage: waiting.py NAME"""

import asyncio
import http.server
import json
import multiprocessing
import os
import queue
import sys
import threading
import time


def announce():
    print(json.dumps([os.getpid()]), flush=True)


def start(target, *args):
    thread = threading.Thread(target=target, args=args)
    thread.start()
    return thread


def flush_metrics(pending):
    while True:
        pending.get()


def exit_waits():
    start(flush_metrics, queue.Queue())
    announce()


def collect():
    results = multiprocessing.Queue()
    child = multiprocessing.Process(target=results.put, args=(bytes(2**20),))
    child.start()
    announce()
    child.join()


def produce():
    full = queue.Queue(1)
    announce()
    while True:
        full.put(None)


async def ask_own_loop():
    announce()
    asyncio.run_coroutine_threadsafe(asyncio.sleep(0), asyncio.get_running_loop()).result()


def serve():
    server = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
    thread = start(server.serve_forever)
    announce()
    thread.join()


def send_mail(outbox):
    while True:
        outbox.get()


def simple_queues():
    start(flush_metrics, queue.SimpleQueue())
    start(send_mail, queue.SimpleQueue())
    serve()


def poll(count):
    announce()
    for _ in range(count):
        time.sleep(0.1)


def count_known(known=list(range(20_000))):  # noqa: B006
    return sum(-number in known for number in range(20))


def pool():
    with multiprocessing.Pool(8) as workers:
        announce()
        while True:
            workers.starmap(count_known, [()] * 200, 1)


def score(words):
    while True:
        sum(len(str(word)) ** 2 % 7 for word in words)


def generators():
    for _ in range(3):
        start(score, range(100_000))
    announce()


{
    "exit": exit_waits,
    "join": collect,
    "put": produce,
    "own-loop": lambda: asyncio.run(ask_own_loop()),
    "server": serve,
    "simple-queues": simple_queues,
    "poll": lambda: poll(10_000),
    "poll-in-thread": lambda: start(poll, 10_000).join(),
    "poll-and-exit": lambda: poll(25),
    "pool": pool,
    "generators": generators,
}[sys.argv[1]]()
