"""Waits for orders and for changes of its settings."""

import os
import threading
from pathlib import Path

import redis


def follow_settings():
    channel = redis.Redis().pubsub()
    channel.subscribe("settings")
    for message in channel.listen():
        print(message)


def take_orders():
    store = redis.Redis()
    while True:
        print(store.blpop("orders"))


threads = [
    threading.Thread(target=target) for target in [follow_settings, take_orders, take_orders]
]
for thread in threads:
    thread.start()
Path(os.environ["READY"]).touch()
for thread in threads:
    thread.join()
