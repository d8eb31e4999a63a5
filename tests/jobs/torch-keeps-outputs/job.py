"""Trains, and keeps the outputs for the end of the epoch."""

import os
from pathlib import Path

import torch
from torch import nn


def train_step(model, optimizer, batch):
    optimizer.zero_grad()
    loss = model(batch).square().mean()
    loss.backward()
    optimizer.step()
    return loss


def make_model():
    return nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 256))


model = make_model()
optimizer = torch.optim.SGD(model.parameters(), 0.001)
outputs = []
while True:
    batch = torch.randn(1024, 256)
    train_step(model, optimizer, batch)
    outputs.append(model(batch).detach())
    Path(os.environ["READY"]).touch()
