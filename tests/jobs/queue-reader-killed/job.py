"""Workers on a joinable queue, one of which is ended for being idle."""

import multiprocessing
import os
import time
from pathlib import Path


def work(tasks):
    while True:
        print(tasks.get())
        tasks.task_done()


def run_batch(tasks):
    for task in range(10):
        tasks.put(task)
    Path(os.environ["READY"]).touch()
    tasks.join()


if __name__ == "__main__":
    tasks = multiprocessing.JoinableQueue()
    workers = [multiprocessing.Process(target=work, args=[tasks]) for _ in range(3)]
    for worker in workers:
        worker.start()
        time.sleep(0.3)
    workers[0].kill()
    run_batch(tasks)
