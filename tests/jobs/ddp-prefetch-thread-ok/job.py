"""Trains with a prefetching thread."""

import os
import queue
import threading
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from tqdm import trange


def train_step(model, optimizer, batch):
    optimizer.zero_grad()
    loss = model(batch).square().mean()
    loss.backward()
    optimizer.step()
    return loss


def make_model():
    return nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 256))


def prefetch(batches):
    while True:
        batches.put(torch.randn(1024, 256))


dist.init_process_group("gloo")
rank = dist.get_rank()
model = DistributedDataParallel(make_model())
optimizer = torch.optim.SGD(model.parameters(), 0.001)
batches = queue.Queue(4)
threading.Thread(target=prefetch, args=[batches], daemon=True).start()
for _ in trange(10**6):
    train_step(model, optimizer, batches.get())
    Path(os.environ["READY"]).touch()
