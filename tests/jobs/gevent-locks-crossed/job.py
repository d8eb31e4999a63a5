"""A server with two background jobs."""

import os
from pathlib import Path

import gevent
from gevent.lock import Semaphore
from gevent.server import StreamServer

accounts, journal = Semaphore(), Semaphore()


def debit():
    with accounts:
        gevent.sleep(0.1)
        with journal:
            print("debited")


def credit():
    with journal:
        gevent.sleep(0.1)
        with accounts:
            print("credited")


gevent.spawn(debit)
gevent.spawn(credit)
Path(os.environ["READY"]).touch()
StreamServer(("127.0.0.1", 8000), print).serve_forever()
