"""Large inputs: logs against grep, deep nests, and each reader's limits under 2 GB of memory."""

import gzip
import json
import random
import resource
import struct
import subprocess

import pytest
from support import logs, spell
from support.measuring import measure
from support.programs import CLI, cli_json

LOG_LINE = "2026-05-01 10:{a:02}:07,{b} INFO [MainProcess MainThread] step {b} loss 0.{b} lr 3e-{a}"
EVENT = b'{"ph":"X","name":"f","pid":1,"tid":1,"ts":1,"dur":0},'
FIREFOX = b'{"meta":{"preprocessedProfileVersion":49},"threads":['
SPEEDSCOPE = b'{"shared":{"frames":[{"name":"a"}]},"profiles":['
SCOPE = b'{"format":"scope-profiler-profile","format_version":1,"regions":[{"name":"a","rank":0,'


def test_dumps_in_a_gigabyte_of_log(folder):
    rng = random.Random(1)
    filler = logs.text([logs.noise(rng, [LOG_LINE]) for _ in range(100_000)])
    with open(folder / "log", "w") as log:
        for block in logs.job():
            log.writelines([filler] * (250_000_000 // len(filler) + 1))
            log.write(logs.text(block))
    assert cli_json("analyze", folder / "log")["findings"][0]["pids"] == [502]

    seconds, megabytes = measure(CLI, "analyze", folder / "log")
    # With its output in /dev/null, grep would stop at the first match.
    peer_seconds, _ = measure("sh", "-c", f"grep -c 'Thread [0-9]' {folder}/log >{folder}/count")
    fixed_seconds, _ = measure("sh", "-c", f"grep -c '(idle)' {folder}/log >{folder}/count")
    print(
        f"\n1 GB of log: {seconds:.2f} s, {seconds / peer_seconds:.1f}x grep -c for a thread's line"
        f" and {seconds / fixed_seconds:.1f}x for a rare word (target 5x);"
        f" {megabytes:.0f} MB (target 100)"
    )
    assert seconds <= 5 * min(peer_seconds, fixed_seconds)
    assert megabytes < 100


@pytest.mark.parametrize("category", ["python_function", "cpu_op"])
@pytest.mark.parametrize("command", [["analyze"], ["convert", "--to", "svg", "--inverted"]])
def test_growth_of_nesting(folder, category, command):
    figures = []
    sizes = []
    for count in 3_000, 9_000, 90_000:
        head = {"ph": "X", "cat": category, "pid": 1, "tid": 1}
        events = [head | {"name": f"f{i}", "ts": i, "dur": 2 * (count - i)} for i in range(count)]
        (folder / "input").write_text(json.dumps(events))
        figures.append(measure(CLI, *command, folder / "input", runs=2))
        sizes.append(len(subprocess.check_output([CLI, *command, folder / "input"])))
    size = max(sizes)
    seconds, megabytes = (large / small for small, large in zip(*figures[1:], strict=True))
    print(
        f"\n{command[0]} of 10x the nesting ({category}): {seconds:.1f}x the time"
        f" ({figures[2][0]:.2f} s), {megabytes:.1f}x the memory (target 15x),"
        f" {size / 1e6:.1f} MB out at most"
    )
    assert max(seconds, megabytes) <= 15
    assert size < 61e6
    assert command == ["analyze"] or sizes[0] > 1e6, "the drawing is empty"


def repeated(head, item, count):
    """Joined gzip files, which take no time to make."""
    times = max(1, 4_000_000 // len(item))
    return gzip.compress(head) + gzip.compress(item * times) * (count // times)


def numbered(head, form, count):
    return head + b"".join(form % i for i in range(count))


def long_names(head, before, after):
    filler = gzip.compress(b"x" * 30_000_000)
    parts = (gzip.compress(before + b"%d" % i) + filler + gzip.compress(after) for i in range(100))
    return gzip.compress(head) + b"".join(parts)


def deep_lines(head, form):
    deep = gzip.compress(b";a;b" * 25_000 + b" 1\n")
    return gzip.compress(head) + b"".join(gzip.compress(form % i) + deep for i in range(1000))


def huge_column(file):
    column = {"shape": (90_000_000,), "dtype": "i8", "chunks": (10**6,), "compression": "gzip"}
    for name in "start_times", "end_times":
        file.create_dataset(f"rank0/regions/a/{name}", **column)[0] = 1


PSTATS = b"{)\x03z\x01ai\x01\0\0\0z\x01f"
BOX = b'<g><title>a (1 samples, 1%)</title><rect x="0" y="0" width="1"/></g>'
TOO_LARGE = {
    "pstats-size": lambda: repeated(PSTATS, b"N", 2_100_000_000),
    "pstats-values": lambda: repeated(PSTATS + b"(" + struct.pack("<I", 2**31), b"N", 300_000_000),
    "hdf5-size": lambda: repeated(b"\x89HDF\r\n\x1a\n", b"\0", 2_100_000_000),
    "hdf5-rows": lambda: spell.hdf5(huge_column),
    "trace-events": lambda: repeated(b"[", EVENT, 110_000_000),
    "trace-threads": lambda: numbered(b"[", EVENT.replace(b'"tid":1', b'"tid":%d'), 2_000_000),
    "trace-names": lambda: long_names(b"[" + EVENT, b'{"ph":"X","ts":1,"dur":1,"name":"', b'"},'),
    "collapsed-names": lambda: long_names(b"a;b 1\n" * 9, b"a;", b" 1\n"),
    "collapsed-functions": lambda: numbered(b"", b"a;f%d 1\n", 3_000_000),
    "collapsed-stacks": lambda: deep_lines(b"", b"f%d"),
    "austin-stacks": lambda: deep_lines(b"", b"P1;T0:1;a.py:f%d:1"),
    "speedscope-samples": lambda: repeated(SPEEDSCOPE + b'{"weights":[', b"1,", 200_000_000),
    "speedscope-threads": lambda: repeated(SPEEDSCOPE, b"{},", 100_000_000),
    "speedscope-names": lambda: long_names(
        b'{"profiles":[],"shared":{"frames":[', b'{"name":"', b'"},'
    ),
    "firefox-rows": lambda: repeated(FIREFOX + b'{"samples":{"stack":[', b"0,", 200_000_000),
    "firefox-names": lambda: long_names(FIREFOX + b'{"stringArray":[', b'"', b'",'),
    "scope-rows": lambda: repeated(SCOPE + b'"start_times_ns":[', b"1,", 200_000_000),
    "svg-boxes": lambda: repeated(b"<svg>", BOX, 30_000_000),
    "callgrind-calls": lambda: repeated(b"events: s\nfn=a\n", b"cfn=b\ncalls=1 1\n1 1\n", 10**8),
    "perf-threads": lambda: numbered(b"", b"p %d 5.000000: cycles:\n\t2a f (/x)\n\n", 2_000_000),
    "dump-threads": lambda: repeated(b"", b'Thread 1 (idle): "T"\n    f (a.py:1)\n', 50_000_000),
    "dump-frames": lambda: repeated(b"", b"Thread 1 (idle)\n" + b"    f (a.py:1)\n" * 999, 10**5),
    "dump-json": lambda: repeated(b"[", b'{"owns_gil":true,"frames":[{"name":"f"}]},', 50_000_000),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000, 2_000_000_000))


@pytest.mark.parametrize("name", TOO_LARGE)
def test_refusal_under_a_cap(folder, name):
    (folder / "input").write_bytes(TOO_LARGE[name]())
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(
        [CLI, "analyze", folder / "input"], capture_output=True, text=True, preexec_fn=cap_memory
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"\n{name}: {seconds:.1f} s: {result.stderr[-150:].strip()}")
    assert result.returncode == 1
    assert "the limit of" in result.stderr or "may be at most" in result.stderr


@pytest.mark.parametrize(
    "make",
    [
        lambda: repeated(
            b"[", b"".join(EVENT.replace(b':1,"d', b':%d,"d' % i) for i in range(10_000)), 2100
        ),
        lambda: numbered(b"", b"a;f%d 1\n", 1_300_000),
    ],
    ids=["events", "functions"],
)
def test_what_is_just_within_the_limit_opens_under_the_cap(folder, make):
    (folder / "input").write_bytes(make())
    command = [CLI, "analyze", folder / "input"]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap_memory)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(("n_files", "n_functions"), [(8, 1_000_000), (100, 50_000)])
def test_many_files_share_the_limit(folder, n_files, n_functions):
    for i in range(n_files):
        (folder / f"{i}.txt").write_bytes(numbered(b"", b"a;f%d_%%d 1\n" % i, n_functions))
    command = [CLI, "analyze", folder]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap_memory)
    assert result.returncode == 3, result.stderr[-500:]
    assert "Open fewer files at a time" in result.stderr
