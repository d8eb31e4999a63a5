"""A worker that starts by connecting to its broker."""

import os
import socket
import time
from pathlib import Path


def connect_to_broker():
    while True:
        try:
            return socket.create_connection(("127.0.0.1", 5672))
        except OSError:
            time.sleep(0.5)


Path(os.environ["READY"]).touch()
print(connect_to_broker())
