"""A pretend training job of four ranks, to try Stakeout on. One of them is slow.

It ends when its standard input does.
"""

import ctypes
import json
import os
import selectors
import socket
import subprocess
import sys
import time
import zlib

WORLD_SIZE = 4
RANK_WITH_LARGE_IMAGES = 2
SHARD = zlib.compress(json.dumps(list(range(15_000))).encode())

PR_SET_PTRACER = 0x59616D61
PR_SET_PTRACER_ANY = ctypes.c_ulong(-1)


def read_shard() -> bytes:
    time.sleep(0.008)
    return SHARD


def decode(shard: bytes) -> int:
    return len(json.loads(zlib.decompress(shard)))


def augment(n_pixels: int) -> int:
    brightness = 0
    for pixel in range(n_pixels):
        brightness = (brightness * 31 + pixel) % 255
    return brightness


def prepare_batch(rank: int) -> int:
    n_pixels = decode(read_shard())
    return augment(n_pixels * (80 if rank == RANK_WITH_LARGE_IMAGES else 3))


# The model sleeps, as if a GPU did its work. That keeps the demo light.
def attention() -> None:
    time.sleep(0.005)


def feed_forward() -> None:
    time.sleep(0.003)


def transformer_block() -> None:
    attention()
    feed_forward()


def forward() -> None:
    for _ in range(3):
        transformer_block()


def compute_gradients() -> None:
    time.sleep(0.03)


def all_reduce(peers: socket.socket) -> None:
    peers.sendall(b".")
    if not peers.recv(1):
        sys.exit()


def update_weights() -> None:
    time.sleep(0.008)


def train_step(rank: int, peers: socket.socket) -> None:
    prepare_batch(rank)
    forward()
    compute_gradients()
    all_reduce(peers)
    update_weights()


def train(rank: int) -> None:
    # Under Yama, this lets py-spy read the rank without a password.
    ctypes.CDLL(None).prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0)
    peers = socket.socket(fileno=sys.stdin.fileno())
    while True:
        train_step(rank, peers)


def start_rank(rank: int, job: str) -> socket.socket:
    ours, theirs = socket.socketpair()
    variables = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": WORLD_SIZE, "MASTER_ADDR": job}
    with theirs:
        subprocess.Popen(
            [sys.executable, "-I", __file__, "--rank"],
            stdin=theirs.fileno(),
            env={**os.environ, **{name: str(value) for name, value in variables.items()}},
        )
    return ours


def launch(job: str) -> None:
    """Let the ranks go on each time that all of them have arrived."""
    ranks = [start_rank(rank, job) for rank in range(WORLD_SIZE)]
    selector = selectors.PollSelector()
    selector.register(sys.stdin, selectors.EVENT_READ)
    for rank in ranks:
        selector.register(rank, selectors.EVENT_READ)
    arrived = 0
    while True:
        for key, _ in selector.select():
            if not os.read(key.fd, 1):
                return
            arrived += key.fileobj is not sys.stdin
        if arrived == WORLD_SIZE:
            arrived = 0
            for rank in ranks:
                rank.sendall(b".")


if __name__ == "__main__":
    try:
        if sys.argv[1:] == ["--rank"]:
            train(int(os.environ["RANK"]))
        else:
            launch(sys.argv[1] if len(sys.argv) > 1 else "demo")
    except (ConnectionError, KeyboardInterrupt):
        pass
