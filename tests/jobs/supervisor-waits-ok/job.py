"""Starts Redis, and copies its log."""

import os
import subprocess
import threading
from pathlib import Path


def copy_log(server):
    for line in server.stdout:
        print(line)
        Path(os.environ["READY"]).touch()


server = subprocess.Popen(["redis-server", "--save", ""], stdout=subprocess.PIPE)
threading.Thread(target=copy_log, args=[server]).start()
server.wait()
