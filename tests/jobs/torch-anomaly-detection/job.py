"""Trains a deep, narrow network."""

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


torch.autograd.set_detect_anomaly(True)
model = nn.Sequential(*[nn.Linear(16, 16) for _ in range(100)])
optimizer = torch.optim.SGD(model.parameters(), 0.001)
while True:
    train_step(model, optimizer, torch.randn(4, 16))
    Path(os.environ["READY"]).touch()
