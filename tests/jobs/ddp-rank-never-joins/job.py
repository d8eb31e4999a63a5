"""Downloads weights, then trains."""

import os
import threading
from pathlib import Path
from urllib.request import urlopen

import torch.distributed as dist


def download_weights():
    threading.Timer(2, Path(os.environ["READY"]).touch).start()
    urlopen("http://127.0.0.1:9000/500").read()


if os.environ["RANK"] == "1":
    download_weights()
dist.init_process_group("gloo")
dist.barrier()
