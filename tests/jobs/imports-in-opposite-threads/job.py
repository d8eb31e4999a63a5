"""A module that warms its cache when it is imported."""

import os
import threading
from pathlib import Path


def warm_up():
    import job

    print(job.__name__)


if __name__ == "__main__":
    Path(os.environ["READY"]).touch()
    warm_up()
else:
    thread = threading.Thread(target=warm_up)
    thread.start()
    thread.join()
