"""Runs a noisy tool."""

import os
import subprocess
from pathlib import Path


def transcode():
    tool = subprocess.Popen(
        ["sh", "-c", "yes warning >&2"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    Path(os.environ["READY"]).touch()
    return tool.stdout.read()


transcode()
