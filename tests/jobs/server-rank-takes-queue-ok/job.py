"""Serves a model that is split over two ranks."""

import os
import queue
import threading
import time
from pathlib import Path

import torch
import torch.distributed as dist

requests = queue.Queue()


def receive():
    while True:
        time.sleep(1)
        requests.put("prompt")


def generate():
    part = torch.randn(1200, 1200)
    dist.all_reduce(part @ part)


dist.init_process_group("gloo")
if dist.get_rank() == 0:
    threading.Thread(target=receive).start()
while True:
    dist.broadcast_object_list([requests.get() if dist.get_rank() == 0 else None], 0)
    generate()
    Path(os.environ["READY"]).touch()
