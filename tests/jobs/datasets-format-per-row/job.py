"""Trains on a dataset of long rows."""

import os
from pathlib import Path

import datasets
import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader


def train_step(model, optimizer, batch):
    optimizer.zero_grad()
    loss = model(batch).square().mean()
    loss.backward()
    optimizer.step()
    return loss


def make_model():
    return nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 256))


def collate(rows):
    return torch.tensor([row["values"] for row in rows])[:, :256]


rows = datasets.Dataset.from_dict({"values": np.random.rand(400, 20_000).astype("float32")})
model = make_model()
optimizer = torch.optim.SGD(model.parameters(), 0.001)
while True:
    for batch in DataLoader(rows, 16, collate_fn=collate):
        train_step(model, optimizer, batch)
        Path(os.environ["READY"]).touch()
