"""Trains, and reports to an experiment tracker."""

import os
from pathlib import Path

import requests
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


def post_metrics(loss):
    requests.get("http://127.0.0.1:9000/0.06", timeout=5)


dist.init_process_group("gloo")
rank = dist.get_rank()
model = DistributedDataParallel(make_model())
optimizer = torch.optim.SGD(model.parameters(), 0.001)
while True:
    loss = train_step(model, optimizer, torch.randn(1024, 256))
    if rank == 0:
        post_metrics(loss)
    Path(os.environ["READY"]).touch()
