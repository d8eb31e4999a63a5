"""Fills a ring of transitions, and trains on it."""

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


ring = torch.zeros(100_000, 256)
model = make_model()
optimizer = torch.optim.SGD(model.parameters(), 0.001)
for step in range(10**9):
    ring[step % len(ring)] = torch.randn(256)
    train_step(model, optimizer, ring[torch.randint(len(ring), (256,))])
    if step == 50:
        Path(os.environ["READY"]).touch()
