"""Takes messages from a queue service."""

import os
from pathlib import Path

import requests


def receive_messages():
    return requests.get("http://127.0.0.1:9000/20", timeout=30).json()


Path(os.environ["READY"]).touch()
while True:
    print(receive_messages())
