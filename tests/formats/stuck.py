"""Stands still in two threads, and dumps them with faulthandler on SIGUSR1."""

import faulthandler
import signal
import threading
import time


def tick(ready):
    ready.set()
    time.sleep(600)


def größe(text="Thread 5 (idle)", shape=(8, 512), like_a_frame="a\nb (c.py:1)"):
    print("ready", flush=True)
    time.sleep(600)


def test_main():
    faulthandler.register(signal.SIGUSR1)
    ready = threading.Event()
    threading.Thread(target=tick, args=(ready,), name="ticker", daemon=True).start()
    ready.wait()
    time.sleep(0.05)
    größe()


if __name__ == "__main__":
    test_main()
