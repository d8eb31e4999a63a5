"""Keeps one thread busy and one asleep. Argument: the seconds of CPU time to spend."""

import sys
import threading
import time


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def größe():
    return sum(i * i for i in range(3000))


def main():
    sleeper = threading.Thread(target=time.sleep, args=(600,), name="sleeper", daemon=True)
    sleeper.start()
    while sys._current_frames()[sleeper.ident].f_code.co_name != "run":
        time.sleep(0.01)
    print("ready", flush=True)
    end = time.process_time() + float(sys.argv[1])
    while time.process_time() < end:
        fib(12)
        größe()


main()
