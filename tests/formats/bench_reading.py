"""How fast large profiles are read, as ratios of CPU time within one run."""

import functools
import random
import tempfile
from pathlib import Path

import pytest
from support import make_profile, spell
from support.measuring import measure
from support.programs import CLI, PYTHON

FLAMEGRAPH_PL = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"

# What one would write by hand: self and total for each frame.
COUNT = """
own, total = collections.Counter(), collections.Counter()
for stack, count in stacks:
    own[stack[-1]] += count
    for frame in set(stack):
        total[frame] += count
print(own.most_common(30), total.most_common(30))
"""
PYTHON_SPEEDSCOPE = """
import collections, json, sys
profiles = json.load(open(sys.argv[1]))["profiles"]
stacks = collections.Counter(tuple(s) for p in profiles for s in p["samples"]).items()
"""
PYTHON_COLLAPSED = """
import collections, sys
lines = (line.rpartition(" ") for line in open(sys.argv[1]))
stacks = ((stack.split(";"), int(count)) for stack, _, count in lines)
"""


@functools.cache
def draw(n_samples):
    model = make_profile.Model(random.Random(1), n_samples // 6)
    return model, model.draw(n_samples)


@pytest.fixture(scope="module")
def large():
    """About 100 MB in each of two formats."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with open(folder / "speedscope", "w") as out:
            make_profile.write_speedscope(*draw(650_000), out)
        with open(folder / "collapsed", "w") as out:
            make_profile.write_collapsed(*draw(650_000), out, False)
        yield folder


@pytest.mark.parametrize(
    ("name", "script", "min_ratio", "max_megabytes"),
    [("speedscope", PYTHON_SPEEDSCOPE, 6, 100), ("collapsed", PYTHON_COLLAPSED, 4, 80)],
    ids=["speedscope", "collapsed"],
)
def test_analyze(large, name, script, min_ratio, max_megabytes):
    seconds, megabytes = measure(CLI, "analyze", large / name, runs=5)
    peer_seconds, peer_megabytes = measure(PYTHON, "-c", script + COUNT, large / name)
    print(
        f"\nanalyze {name}: {peer_seconds / seconds:.1f}x faster than Python (target {min_ratio}x),"
        f" {seconds:.2f} s against {peer_seconds:.2f} s;"
        f" {megabytes:.0f} MB (target {max_megabytes}) against {peer_megabytes:.0f} MB"
    )
    assert peer_seconds / seconds >= min_ratio
    assert megabytes < max_megabytes


def test_convert(large):
    seconds, _ = measure(CLI, "convert", large / "collapsed", "--to", "svg")
    peer_seconds, _ = measure("perl", FLAMEGRAPH_PL, large / "collapsed", runs=1)
    print(
        f"\nconvert to SVG: {peer_seconds / seconds:.0f}x faster than flamegraph.pl (target 20x),"
        f" {seconds:.2f} s against {peer_seconds:.1f} s"
    )
    assert peer_seconds / seconds >= 20


@functools.cache
def make_samples(count):
    model, drawn = draw(count)
    stacks = [(tid + 1, tuple(model.frames[f] for f in stack)) for tid, stack in model.stacks]
    return [stacks[index] for index in drawn]


def make_input(write, scale):
    """Formats that merge equal stacks need more samples, and call graphs more functions."""
    if write not in (spell.pstats, spell.callgrind):
        return write(
            make_samples(scale * (30_000 if write in (spell.collapsed, spell.svg) else 3000))
        )
    samples = [
        (tid, tuple((name, f"{copy}/{file}", line) for name, file, line in stack))
        for copy in range(scale * 3)
        for tid, stack in set(make_samples(3000))
    ]
    return write(samples)


@pytest.mark.parametrize("write", spell.ALL)
def test_growth(folder, write):
    figures = []
    for scale in 1, 10:
        size = (folder / "input").write_bytes(make_input(write, scale))
        figures.append((size / 1e6, *measure(CLI, "analyze", folder / "input")))

    size, seconds, megabytes = (large / small for small, large in zip(*figures, strict=True))
    print(
        f"\ngrowth {write.__name__}: {size:.1f}x the input ({figures[1][0]:.0f} MB) takes"
        f" {seconds:.1f}x the time ({figures[1][1]:.2f} s) and {megabytes:.1f}x the memory"
        f" (target {1.2 * size:.1f}x)"
    )
    assert max(seconds, megabytes) <= 1.2 * size
