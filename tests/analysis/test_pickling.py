"""A pool that mostly pickles. Its threads need a free core to be seen at it."""

from support.findings import analyze, start
from support.programs import record


def test_pickling_is_named_with_the_line_that_waits_for_it(spawn, folder):
    [pid] = start(spawn, "loops.py", "sends_table")
    first = analyze(record("--job", pid, "-d", 4, "--delay", 1, output=folder))[0]
    assert (first["kind"], first["function"]) == ("hot", "sends_table"), first["summary"]
    assert "pickling" in first["summary"]
