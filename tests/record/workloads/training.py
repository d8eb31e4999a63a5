"""A model under torchrun, with a warm-up, checkpoints and evaluation. Rank 1 takes the faults."""

import os
import time

import plant
import torch
import torch.distributed as dist

RANK = int(os.environ["RANK"])


def load_batch():
    time.sleep(0.05)
    return torch.randn(32, 128)


def warm_up(model):
    for _ in range(2):
        model(load_batch()).sum().backward()
        time.sleep(1)


def save_checkpoint(model):
    if RANK == 0:
        torch.save(model.state_dict(), plant.FOLDER / "checkpoint.pt")
        time.sleep(1.5)
    dist.barrier()


def evaluate(model):
    with torch.no_grad():
        for _ in range(40):
            model.module(load_batch())


def train(model):
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-6)
    for step in range(1, 10**9):
        model(load_batch()).sum().backward()
        optimizer.step()
        if step == 1:
            (plant.FOLDER / f"rank-{RANK}").write_text(str(os.getpid()))
        if RANK == 1:
            plant.maybe_fail()
        if step % 200 == 0:
            save_checkpoint(model)
        if step % 330 == 0:
            evaluate(model)


torch.set_num_threads(1)
dist.init_process_group("gloo")
layers = torch.nn.Sequential(torch.nn.Linear(128, 128), torch.nn.ReLU(), torch.nn.Linear(128, 1))
wrapped = torch.nn.parallel.DistributedDataParallel(layers)
warm_up(wrapped)
train(wrapped)
