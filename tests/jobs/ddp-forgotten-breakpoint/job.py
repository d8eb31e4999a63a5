"""Trains, with a debugger left in."""

import os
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


def check_loss(loss):
    Path(os.environ["READY"]).touch()
    breakpoint()
    print(loss)


dist.init_process_group("gloo")
rank = dist.get_rank()
model = DistributedDataParallel(make_model())
optimizer = torch.optim.SGD(model.parameters(), 0.001)
for step in range(10**6):
    loss = train_step(model, optimizer, torch.randn(64, 256))
    if rank == 1 and step == 10:
        check_loss(loss)
