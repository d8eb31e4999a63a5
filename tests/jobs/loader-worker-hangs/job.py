"""Trains on files."""

import os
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


def read_sample(name):
    with open(name, "rb") as file:
        return file.read(100)


class Files(Dataset):
    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        if rank == 1 and index == 100:
            os.mkfifo("sample")
            Path(os.environ["READY"]).touch()
            read_sample("sample")
        read_sample(__file__)
        return torch.randn(256)


dist.init_process_group("gloo")
rank = dist.get_rank()
model = DistributedDataParallel(make_model())
optimizer = torch.optim.SGD(model.parameters(), 0.001)
for batch in DataLoader(Files(), 16, num_workers=2):
    train_step(model, optimizer, batch)
