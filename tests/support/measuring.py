"""What a command costs."""

import os
import subprocess
import tempfile


def measure(*argv, runs=3):
    """The least CPU seconds and peak megabytes of several runs."""
    results = []
    for _ in range(runs):
        # A child's peak starts at that of its parent, so a small parent takes the figure.
        with tempfile.NamedTemporaryFile("r") as peak:
            command = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *map(str, argv)]
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, child.returncode, usage = os.wait4(child.pid, 0)
            assert child.returncode == 0
            results.append((usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024 / 1e6))
    return tuple(map(min, zip(*results, strict=True)))
