"""Works in `first`, and after SIGUSR1 in `second`. Arguments are there to be found."""

import signal
import time

phase = 0


def next_phase(*_):
    global phase
    phase += 1


def work():
    total = 0
    for number in range(20_000):
        total += number
    time.sleep(0.005)


def first():
    work()


def second():
    work()


signal.signal(signal.SIGUSR1, next_phase)
print("ready", flush=True)
while True:
    (second if phase else first)()
