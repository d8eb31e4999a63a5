"""Prepares a shared cache, then trains."""

import os
import time
from pathlib import Path

import torch.distributed as dist
from filelock import FileLock


def prepare_cache():
    with FileLock("cache.lock"):
        Path(os.environ["READY"]).touch()
        dist.barrier()


dist.init_process_group("gloo")
time.sleep(dist.get_rank())
prepare_cache()
