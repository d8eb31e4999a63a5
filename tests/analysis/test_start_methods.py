"""A loader's workers are found however they were started. Python 3.14 uses a fork server."""

import pytest
from support.findings import analyze, start
from support.programs import record


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_the_workers_line_is_named(spawn, folder, method):
    [pid] = start(spawn, "loading.py", method)
    first = analyze(record("--job", pid, "-d", 3, output=folder))[0]
    assert (first["severity"], first["function"]) == ("problem", "read_clip"), first["summary"]
