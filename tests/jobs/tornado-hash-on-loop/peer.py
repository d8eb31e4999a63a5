"""One user after another logs in, while others load the status page."""

import os
import random
import threading
import time
from pathlib import Path
from urllib.request import urlopen


def visit(path, body, pause):
    while True:
        began = time.monotonic()
        try:
            urlopen(f"http://127.0.0.1:8888/{path}", body).read()
        except OSError:
            time.sleep(0.2)
            continue
        print(f"{path} {time.monotonic() - began:.3f} s", flush=True)
        Path(os.environ["READY"]).touch()
        time.sleep(random.uniform(0, 2 * pause))


for visitor in [("login", b"example", 0.1)] + [("status", None, 0.2)] * 5:
    threading.Thread(target=visit, args=visitor).start()
