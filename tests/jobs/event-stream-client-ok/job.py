"""Follows a stream of events."""

import os
import socket
import threading
import time
from pathlib import Path

import requests


def serve(listener):
    connection, _ = listener.accept()
    connection.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nhi\n\r\n")
    time.sleep(600)


def follow():
    for line in requests.get("http://127.0.0.1:8000/events", stream=True).iter_lines():
        print(line)
        Path(os.environ["READY"]).touch()


threading.Thread(target=serve, args=[socket.create_server(("127.0.0.1", 8000))]).start()
follow()
