"""Clients of the job on port 8000, and a slow service for it on port 9000.

Each argument is PATH:CLIENTS:PAUSE. The service answers GET /SECONDS after that long.
"""

import os
import random
import sys
import threading
import time
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Slow(BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(float(self.path[1:]))
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def log_message(self, *_):
        pass


def visit(path, pause):
    connection = HTTPConnection("127.0.0.1", 8000)
    while True:
        try:
            connection.request("GET", path)
            connection.getresponse().read()
            answered.set()
        except (OSError, HTTPException):
            connection.close()
            time.sleep(0.2)
            continue
        time.sleep(random.uniform(0, 2 * pause))


answered = threading.Event()
ThreadingHTTPServer.request_queue_size = 256
threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", 9000), Slow).serve_forever).start()
for argument in sys.argv[1:]:
    path, clients, pause = argument.split(":")
    for _ in range(int(clients)):
        threading.Thread(target=visit, args=(path, float(pause))).start()
answered.wait()
time.sleep(2)
Path(os.environ["READY"]).touch()
