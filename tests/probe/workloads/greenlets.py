"""Suspends gevent's greenlets, and prints a line."""

import gevent
import gevent.event


def query(event):
    event.wait()


def handle(event):
    query(event)


def tick():
    gevent.sleep(600)


event = gevent.event.Event()
kept = [gevent.spawn(handle, event) for _ in range(50)] + [gevent.spawn(tick), gevent.spawn(int)]
kept[50].name = "ticker"
gevent.spawn_later(0.01, print, "{}", flush=True)
gevent.joinall(kept)
