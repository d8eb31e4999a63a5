"""Renders videos."""

import os
from pathlib import Path

from celery import Celery

app = Celery("job", broker="redis://127.0.0.1")


@app.task(name="render")
def render():
    Path(os.environ["READY"]).touch()
    return sum(number % 7 for number in range(10**10))


if __name__ == "__main__":
    render.delay()
