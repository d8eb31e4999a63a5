"""A training loop whose loader is slow. Usage: loading.py START_METHOD"""

import os
import sys
import time

from torch.utils.data import DataLoader, Dataset


def read_clip():
    time.sleep(0.3)


class Clips(Dataset):
    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        read_clip()
        return index


if __name__ == "__main__":
    for batch in DataLoader(Clips(), num_workers=2, multiprocessing_context=sys.argv[1]):
        if batch == 1:
            print(f"[{os.getpid()}]", flush=True)
