"""A loop in one process. Usage: steps.py SECONDS_PER_STEP"""

import sys
import threading
import time

import plant

first, second = threading.Lock(), threading.Lock()
cache = []


def load(seconds):
    time.sleep(seconds)


def fit(seconds):
    time.sleep(seconds)


def resize_images(seconds):
    time.sleep(seconds)


def lock_both(one, other, both_hold):
    with one:
        both_hold.wait()
        with other:
            pass


def deadlock():
    both_hold = threading.Barrier(2)
    threading.Thread(target=lock_both, args=(second, first, both_hold), daemon=True).start()
    lock_both(first, second, both_hold)


def fill_cache():
    while True:
        cache.append(b"x" * 2_000_000)
        time.sleep(0.1)


def main(step):
    slow = False
    print(flush=True)
    while not plant.is_planted("end"):
        load(step / 2)
        fit(step / 2)
        plant.maybe_fail()
        if slow := slow or plant.is_planted("slow"):
            resize_images(step)
        if plant.is_planted("deadlock"):
            deadlock()
        if plant.is_planted("leak"):
            fill_cache()


main(float(sys.argv[1]))
