"""The model server, which is restarted once while it holds a request."""

import os
import sys
import time
from pathlib import Path

import zmq

restarted = len(sys.argv) > 1
clients = zmq.Context().socket(zmq.REP)
clients.bind("tcp://127.0.0.1:5555")
if restarted:
    time.sleep(0.5)
    Path(os.environ["READY"]).touch()
served = 0
while True:
    frame = clients.recv()
    if served == 10 and not restarted:
        os.execv(sys.executable, [sys.executable, "peer.py", "restarted"])
    clients.send_json(frame[0] % 10)
    served += 1
