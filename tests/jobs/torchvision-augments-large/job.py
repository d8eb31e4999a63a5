"""Trains on augmented images."""

import os
from pathlib import Path

import torch
from PIL import Image
from torch import nn
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms


def train_step(model, optimizer, batch):
    optimizer.zero_grad()
    loss = model(batch).square().mean()
    loss.backward()
    optimizer.step()
    return loss


def make_model():
    return nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 256))


pipeline = transforms.Compose(
    [transforms.ColorJitter(0.4, 0.4, 0.4, 0.1), transforms.Resize(16), transforms.ToTensor()]
)


def augment(image):
    return pipeline(image).flatten(1)


class Photos(Dataset):
    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        return augment(Image.new("RGB", (800, 800), "teal"))


model = make_model()
optimizer = torch.optim.SGD(model.parameters(), 0.001)
for batch in DataLoader(Photos(), 8, num_workers=1):
    train_step(model, optimizer, batch)
    Path(os.environ["READY"]).touch()
