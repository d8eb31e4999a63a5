"""Packs a large stream."""

import os
import subprocess
from pathlib import Path


def pack():
    subprocess.run("gzip </dev/urandom >/dev/null", shell=True, check=True, capture_output=True)


Path(os.environ["READY"]).touch()
pack()
