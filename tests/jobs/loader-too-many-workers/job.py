"""Trains with many loader workers."""

import os
import zlib
from pathlib import Path

import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset


def train_step(model, optimizer, batch):
    optimizer.zero_grad()
    loss = model(batch).square().mean()
    loss.backward()
    optimizer.step()
    return loss


def make_model():
    return nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 256))


class Samples(Dataset):
    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        zlib.compress(os.urandom(300_000))
        return torch.randn(32, 256)


model = make_model()
optimizer = torch.optim.SGD(model.parameters(), 0.001)
for batch in DataLoader(Samples(), 16, num_workers=12):
    train_step(model, optimizer, batch)
    Path(os.environ["READY"]).touch()
