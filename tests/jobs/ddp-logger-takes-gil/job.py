"""Trains, with a thread that prepares metrics."""

import os
import threading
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


def format_metrics():
    while True:
        ",".join(f"{number:.3f}" for number in range(100_000))


dist.init_process_group("gloo")
rank = dist.get_rank()
model = DistributedDataParallel(make_model())
optimizer = torch.optim.SGD(model.parameters(), 0.001)
if rank == 0:
    threading.Thread(target=format_metrics, daemon=True).start()
while True:
    train_step(model, optimizer, torch.randn(1024, 256))
    Path(os.environ["READY"]).touch()
