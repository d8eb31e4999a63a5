"""Eight subscribers, and a steady flow of reads."""

import os
import threading
import time
from pathlib import Path

import grpc

channel = grpc.insecure_channel("127.0.0.1:50051")
grpc.channel_ready_future(channel).result()


def subscribe():
    for _ in channel.unary_stream("/Settings/Watch")(b""):
        pass


def read():
    while True:
        began = time.monotonic()
        call = channel.unary_unary("/Settings/Get").future(b"revision", timeout=1)
        print(f"{call.code().name} after {time.monotonic() - began:.3f} s", flush=True)
        time.sleep(0.3)


for target in [subscribe] * 8 + [read] * 10:
    threading.Thread(target=target).start()
    time.sleep(0.03)
time.sleep(1)
Path(os.environ["READY"]).touch()
