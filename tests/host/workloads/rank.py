"""One rank of a job that meets at a barrier after each step. Rank 3 is slow."""

import os
import socket
import time

RANK, SIZE = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
ADDRESS = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])


def connect():
    if RANK == 0:
        server = socket.create_server(ADDRESS)
        return [server.accept()[0] for _ in range(SIZE - 1)]
    while True:
        try:
            return [socket.create_connection(ADDRESS)]
        except ConnectionRefusedError:
            time.sleep(0.05)


def barrier(peers):
    if RANK != 0:
        peers[0].send(b".")
    for peer in peers:
        peer.recv(1)
    if RANK == 0:
        for peer in peers:
            peer.send(b".")


def decode():
    time.sleep(0.1 if RANK == 3 else 0.005)


def compute():
    time.sleep(0.03)


def main():
    peers = connect()
    print(flush=True)
    while True:
        decode()
        compute()
        barrier(peers)


main()
