"""Trains, with a thread that uploads logs."""

import os
import threading
import time
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel


def train_step(model, optimizer, batch):
    optimizer.zero_grad()
    loss = model(batch).square().mean()
    loss.backward()
    optimizer.step()
    return loss


def make_model():
    return nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 256))


def upload_logs():
    while True:
        time.sleep(1)


dist.init_process_group("gloo")
rank = dist.get_rank()
model = DistributedDataParallel(make_model())
optimizer = torch.optim.SGD(model.parameters(), 0.001)
threading.Thread(target=upload_logs).start()
for step in range(10**6):
    train_step(model, optimizer, torch.randn(64, 256))
    if rank == 1 and step == 10:
        Path(os.environ["READY"]).touch()
        raise ValueError("a bad sample")
