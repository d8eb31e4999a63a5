"""Makes albums from thumbnails."""

import os
import time
from pathlib import Path

from celery import Celery

app = Celery("job", broker="redis://127.0.0.1", backend="redis://127.0.0.1")


@app.task(name="thumbnail")
def make_thumbnail(number):
    return number


@app.task(name="album")
def make_album(number):
    time.sleep(1)
    Path(os.environ["READY"]).touch()
    return make_thumbnail.delay(number).get(disable_sync_subtasks=False)


if __name__ == "__main__":
    for number in range(4):
        make_album.delay(number)
