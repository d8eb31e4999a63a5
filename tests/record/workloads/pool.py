"""A pool of two workers that sleep for SECONDS, started by METHOD."""

import multiprocessing
import sys
import time


def task(barrier):
    barrier.wait()


def nap(seconds):
    time.sleep(seconds)


if __name__ == "__main__":
    context = multiprocessing.get_context(sys.argv[1])
    started = context.Barrier(3)
    with context.Pool(2, initializer=task, initargs=(started,)) as pool:
        started.wait()
        print("ready", flush=True)
        pool.map(nap, [float(sys.argv[2])] * 2, chunksize=1)
