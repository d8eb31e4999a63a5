"""Sends each of a camera's frames to a model server."""

import itertools
import os
import threading
import time
from pathlib import Path

import zmq

FIXED = os.environ.get("FIXED") == "1"


def touch_health_file():
    while True:
        Path("alive").touch()
        time.sleep(1)


def classify(server, frame):
    while True:
        server.send(frame)
        if not FIXED or server.poll(500):
            return server.recv_json()


def process_frames():
    server = zmq.Context.instance().socket(zmq.REQ)
    server.req_relaxed = server.req_correlate = int(FIXED)
    server.connect("tcp://127.0.0.1:5555")
    for number in itertools.count(1):
        label = classify(server, os.urandom(30_000))
        print(f"{time.monotonic():.1f} frame {number}: {label}", flush=True)
        time.sleep(0.1)


threading.Thread(target=touch_health_file, daemon=True).start()
process_frames()
