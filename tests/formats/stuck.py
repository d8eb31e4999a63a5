"""Stands still in two threads, and dumps them with faulthandler on SIGUSR1."""

import faulthandler
import signal
import sys
import threading
import time


def tick():
    time.sleep(600)


def größe(text="Thread 5 (idle)", shape=(8, 512), like_a_frame="a\nb (c.py:1)"):
    print("ready", flush=True)
    time.sleep(600)


def test_main():
    faulthandler.register(signal.SIGUSR1)
    ticker = threading.Thread(target=tick, name="ticker", daemon=True)
    ticker.start()
    while sys._current_frames()[ticker.ident].f_code is not tick.__code__:
        time.sleep(0.01)
    größe()


if __name__ == "__main__":
    test_main()
