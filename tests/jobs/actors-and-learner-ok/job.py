"""Learns from episodes that another process plays."""

import multiprocessing
import os
import random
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


def play(episodes):
    while True:
        episodes.put(sum(random.random() for _ in range(2_000_000)))


episodes = multiprocessing.Queue(100)
multiprocessing.Process(target=play, args=[episodes]).start()
model = make_model()
optimizer = torch.optim.SGD(model.parameters(), 0.001)
while True:
    while not episodes.empty():
        episodes.get()
        Path(os.environ["READY"]).touch()
    train_step(model, optimizer, torch.randn(512, 256))
