"""Trains on compressed samples."""

import os
import zlib
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, Dataset


def train_step(model, optimizer, batch):
    optimizer.zero_grad()
    loss = model(batch).square().mean()
    loss.backward()
    optimizer.step()
    return loss


def make_model():
    return nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 256))


def decode(size):
    return zlib.compress(os.urandom(size))


class Samples(Dataset):
    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        decode(400_000 if rank == 1 else 1000)
        return torch.randn(16, 256)


dist.init_process_group("gloo")
rank = dist.get_rank()
model = DistributedDataParallel(make_model())
optimizer = torch.optim.SGD(model.parameters(), 0.001)
for batch in DataLoader(Samples(), 16, num_workers=1):
    train_step(model, optimizer, batch)
    Path(os.environ["READY"]).touch()
