"""Trains with Accelerate."""

import os
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

accelerator = Accelerator(cpu=True, gradient_accumulation_steps=4)
model = nn.Sequential(
    nn.Linear(64, 2048), nn.ReLU(), nn.Linear(2048, 2048), nn.ReLU(), nn.Linear(2048, 1)
)
loader = DataLoader(
    TensorDataset(torch.randn(200_000, 64)), 128, num_workers=1, persistent_workers=True
)
model, optimizer, loader = accelerator.prepare(
    model, torch.optim.SGD(model.parameters(), 0.001), loader
)
while True:
    for step, (batch,) in enumerate(loader):
        with accelerator.accumulate(model):
            accelerator.backward(model(batch).square().mean())
            optimizer.step()
            optimizer.zero_grad()
        if step == 12:
            Path(os.environ["READY"]).touch()
