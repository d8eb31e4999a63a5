"""Prints the errors of a log."""

import os
import sys
from pathlib import Path


def print_errors(lines):
    for line in lines:
        if "ERROR" in line:
            print(line)


Path(os.environ["READY"]).touch()
print_errors(sys.stdin)
