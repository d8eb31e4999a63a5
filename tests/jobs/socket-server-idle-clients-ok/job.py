"""A line-based chat server, or its clients."""

import os
import socket
import sys
import time
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer


class Chat(StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            self.wfile.write(line)


if len(sys.argv) == 1:
    ThreadingTCPServer(("127.0.0.1", 8000), Chat).serve_forever()
clients = [socket.create_connection(("127.0.0.1", 8000)) for _ in range(6)]
Path(os.environ["READY"]).touch()
time.sleep(600)
