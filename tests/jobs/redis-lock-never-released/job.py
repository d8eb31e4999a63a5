"""Workers that take turns through a lock in Redis."""

import multiprocessing
import os
from pathlib import Path

import redis


def send_invoices():
    with redis.Redis().lock("invoices"):
        print("sent")


if __name__ == "__main__":
    redis.Redis().lock("invoices").acquire()
    workers = [multiprocessing.Process(target=send_invoices) for _ in range(3)]
    for worker in workers:
        worker.start()
    Path(os.environ["READY"]).touch()
    for worker in workers:
        worker.join()
