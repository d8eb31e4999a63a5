"""Trains on samples from an object store."""

import os
from pathlib import Path
from urllib.request import urlopen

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


def fetch_object():
    return urlopen("http://127.0.0.1:9000/0.02", timeout=5).read()


class Objects(Dataset):
    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        fetch_object()
        return torch.randn(32, 256)


model = make_model()
optimizer = torch.optim.SGD(model.parameters(), 0.001)
for batch in DataLoader(Objects(), 16, num_workers=2):
    train_step(model, optimizer, batch)
    Path(os.environ["READY"]).touch()
