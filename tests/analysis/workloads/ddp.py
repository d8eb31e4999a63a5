"""A regression model under torchrun. Usage: ddp.py FOLDER

PyTorch starts slowly, so one job shows every fault: FOLDER/fault names the one that rank 1 has
now. Each rank keeps its pid and the fault that it has seen in FOLDER/rank-N.
"""

import os
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist
from torch.utils.data import DataLoader, Dataset

FOLDER = Path(sys.argv[1])
RANK = int(os.environ["RANK"])


def has(fault):
    return RANK == 1 and (FOLDER / "fault").read_text() == fault


def read_clip():
    time.sleep(0.3)


def mix_noise():
    end = time.monotonic() + 0.3
    while time.monotonic() < end:
        sum(range(500))


def read_shard():
    """Opening a pipe without a writer blocks like a file server that has stopped."""
    os.mkfifo(FOLDER / "shard")
    os.open(FOLDER / "shard", os.O_RDONLY)


class Clips(Dataset):
    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        if has("loader"):
            read_clip()
        return float(index % 7)


def fit(model):
    seen = None
    for batch in DataLoader(Clips(), num_workers=1, collate_fn=list):
        if (fault := (FOLDER / "fault").read_text()) != seen:
            (FOLDER / f"rank-{RANK}").write_text(f"{os.getpid()} {fault}")
            seen = fault
        if RANK == 1 and fault == "leave":
            return
        if RANK == 1 and fault == "straggler":
            mix_noise()
        if RANK == 1 and fault == "hang":
            read_shard()
        time.sleep(0.04)
        model(torch.tensor([batch])).sum().backward()


def finish():
    dist.barrier(spare)


dist.init_process_group("gloo")
spare = dist.new_group()
fit(torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1)))
finish()
