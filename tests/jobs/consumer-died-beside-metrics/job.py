"""Copies orders, and serves its metrics."""

import os
import queue
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

orders = queue.Queue(100)


def write_orders():
    while True:
        print(1 / orders.get())


def read_orders():
    for order in range(-20, 10**6):
        orders.put(order)


def serve_metrics():
    HTTPServer(("127.0.0.1", 9100), BaseHTTPRequestHandler).serve_forever()


threading.Thread(target=serve_metrics, daemon=True).start()
threading.Thread(target=write_orders).start()
Path(os.environ["READY"]).touch()
read_orders()
