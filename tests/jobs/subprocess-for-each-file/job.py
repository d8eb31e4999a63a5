"""Checksums files."""

import os
import subprocess
from pathlib import Path


def checksum(name):
    return subprocess.run(["sha256sum", name], capture_output=True, check=True).stdout


Path(os.environ["READY"]).touch()
while True:
    checksum(__file__)
