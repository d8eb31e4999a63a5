"""Ranks with four loader workers each. Each rank creates FOLDER/RANK once it trains."""

import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
for batch in torch.utils.data.DataLoader(range(10**6), num_workers=4):
    dist.all_reduce(batch)
    Path(sys.argv[1], str(dist.get_rank())).touch()
    time.sleep(0.05)
