"""Runs an installer."""

import os
import subprocess
from pathlib import Path


def install():
    installer = subprocess.Popen(["sh", "-c", "read answer"], stdin=subprocess.PIPE)
    Path(os.environ["READY"]).touch()
    installer.wait()


install()
