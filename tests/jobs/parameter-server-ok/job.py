"""Trains with a parameter server."""

import os
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn


def train_step(model, optimizer, batch):
    optimizer.zero_grad()
    loss = model(batch).square().mean()
    loss.backward()
    optimizer.step()
    return loss


def make_model():
    return nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 256))


def serve(weights):
    while True:
        dist.recv(weights, 1)
        dist.send(weights, 1)
        Path(os.environ["READY"]).touch()


def train(weights):
    model = make_model()
    optimizer = torch.optim.SGD(model.parameters(), 0.001)
    while True:
        train_step(model, optimizer, torch.randn(2048, 256))
        dist.send(weights, 0)
        dist.recv(weights, 0)


dist.init_process_group("gloo")
(train if dist.get_rank() else serve)(torch.zeros(1000))
