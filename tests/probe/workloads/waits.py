"""Parks one thread in each kind of wait, then prints what is at the other end of each."""

import asyncio
import fcntl
import json
import multiprocessing
import os
import queue
import socket
import subprocess
import sys
import threading
import time

folder = sys.argv[1]
truth = {}


def start(name, function, *args, **known):
    thread = threading.Thread(target=function, args=args, name=name, daemon=True)
    thread.start()
    truth[name] = dict(known, tid=thread.native_id)
    return thread


def helper(code, **kwargs):
    """Returns when the code has printed a line."""
    code = f"import fcntl, socket, time\n{code}\ntime.sleep(600)"
    child = subprocess.Popen([sys.executable, "-Suc", code], stdout=subprocess.PIPE, **kwargs)
    return child, child.stdout.readline().decode().strip()


def receive(connection):
    connection.recv(1)


def connect(family, address, timeout=None):
    connection = socket.socket(family)
    connection.connect(address)
    connection.settimeout(timeout)
    return connection


def lock_file(function, name):
    with open(f"{folder}/{name}", "w") as file:
        function(file, fcntl.LOCK_EX)


def hold(*locks):
    with locks[0], locks[1]:
        time.sleep(600)


def enter(lock):
    with lock:
        pass


def acquire(lock):
    lock.acquire()


async def serve():
    server = await asyncio.start_server(None, "127.0.0.1", 0)
    truth["loop-port"] = server.sockets[0].getsockname()[1]
    await asyncio.sleep(600)


server, port = helper(f"""
tcp = socket.create_server(("127.0.0.1", 0))
unix = socket.create_server("{folder}/socket", family=socket.AF_UNIX)
files = open("{folder}/flock", "w"), open("{folder}/lockf", "w")
fcntl.flock(files[0], fcntl.LOCK_EX), fcntl.lockf(files[1], fcntl.LOCK_EX)
print(tcp.getsockname()[1])
kept = tcp.accept(), tcp.accept(), unix.accept()
print()""")
address, peer = ("127.0.0.1", int(port)), {"pids": [server.pid]}
for name, timeout in {"tcp": None, "tcp-timed": 600}.items():
    start(
        name, receive, connect(socket.AF_INET, address, timeout), target=f"127.0.0.1:{port}", **peer
    )
start(
    "unix", receive, connect(socket.AF_UNIX, f"{folder}/socket"), target=f"{folder}/socket", **peer
)
server.stdout.readline()
start("pipe-read", lambda: os.read(server.stdout.fileno(), 1), **peer)
start("flock", lock_file, fcntl.flock, "flock", target=f"{folder}/flock", **peer)
start("lockf", lock_file, fcntl.lockf, "lockf", target=f"{folder}/lockf", **peer)

deaf = subprocess.Popen(["sleep", "600"], stdin=subprocess.PIPE)
start("pipe-write", lambda: os.write(deaf.stdin.fileno(), bytes(1 << 20)), pids=[deaf.pid])
talker = subprocess.Popen(["yes"], stdout=subprocess.PIPE)
start("child", talker.wait, pids=[talker.pid])

listener = socket.create_server(("127.0.0.1", 0))
start("accept", listener.accept, target=f"127.0.0.1:{listener.getsockname()[1]}")
datagrams = socket.socket(type=socket.SOCK_DGRAM)
datagrams.connect(address)
start("udp", receive, datagrams, target=f"127.0.0.1:{port}")
start("loop", asyncio.run, serve())
start("queue", queue.Queue().get)

lock, rlock, shared = threading.Lock(), threading.RLock(), multiprocessing.Lock()
holder = start("holder", hold, lock, rlock)
shared.acquire()
while not lock.locked() or "count=0" in repr(rlock) or "loop-port" not in truth:
    time.sleep(0.01)
for name, function, what in [
    ("with-lock", enter, lock),
    ("with-rlock", enter, rlock),
    ("acquire-lock", acquire, lock),
    ("acquire-rlock", acquire, rlock),
    ("join", threading.Thread.join, holder),
]:
    start(name, function, what, holder=holder.native_id)
start("semaphore", enter, shared)
truth["loop"]["target"] = f"127.0.0.1:{truth.pop('loop-port')}"
print(json.dumps(truth), flush=True)
time.sleep(600)
