"""Trains, and evaluates often."""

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


@torch.no_grad()
def evaluate(module):
    return sum(module(torch.randn(512, 256)).sum() for _ in range(60))


dist.init_process_group("gloo")
rank = dist.get_rank()
model = DistributedDataParallel(make_model())
optimizer = torch.optim.SGD(model.parameters(), 0.001)
for step in range(10**6):
    train_step(model, optimizer, torch.randn(512, 256))
    if step % 5 == 0:
        if rank == 0:
            evaluate(model.module)
        dist.barrier()
        Path(os.environ["READY"]).touch()
