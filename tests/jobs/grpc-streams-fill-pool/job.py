"""A settings service: clients read a value, or subscribe to changes."""

import json
import os
import queue
import time
from concurrent.futures import ThreadPoolExecutor

import grpc

FIXED = os.environ.get("FIXED") == "1"
settings = {"revision": 0}
subscribers = []


def get_setting(request, context):
    return json.dumps(settings.get(request.decode())).encode()


def watch_settings(request, context):
    changes = queue.Queue()
    subscribers.append(changes)
    while context.is_active():
        yield changes.get()
    subscribers.remove(changes)


def publish_changes():
    while True:
        time.sleep(1)
        settings["revision"] += 1
        for changes in list(subscribers):
            changes.put(json.dumps(settings).encode())


methods = {
    "Get": grpc.unary_unary_rpc_method_handler(get_setting),
    "Watch": grpc.unary_stream_rpc_method_handler(watch_settings),
}
server = grpc.server(
    ThreadPoolExecutor(max_workers=32 if FIXED else 6),
    [grpc.method_handlers_generic_handler("Settings", methods)],
)
server.add_insecure_port("127.0.0.1:50051")
server.start()
publish_changes()
