"""Starts exports, and waits for them."""

import os
import time
from pathlib import Path

from celery import Celery

app = Celery("job", broker="redis://127.0.0.1")


def poll_export():
    for _ in range(6):
        time.sleep(0.5)


@app.task(name="export")
def export():
    Path(os.environ["READY"]).touch()
    poll_export()


if __name__ == "__main__":
    for _ in range(200):
        export.delay()
