"""Spells one list of samples in every format, the way each profiler does.

A sample is (thread id, stack); a stack is a tuple of (name, file, line) from the root. Samples of
a thread follow each other 10 ms apart. Nothing here shares code with the product.
"""

import collections
import io
import itertools
import json
import marshal
from xml.sax.saxutils import escape

import h5py

PID = 4100
TICK_US = 10_000


def label(frame):
    return f"{frame[0]} ({frame[1]}:{frame[2]})"


def by_thread(samples):
    threads = collections.defaultdict(list)
    for tid, stack in samples:
        threads[tid].append(stack)
    return threads


def calls_of(stacks):
    """(frame, start, end, caller) in ticks, callees first."""
    open_calls = []
    for tick, stack in enumerate([*stacks, ()]):
        same = 0
        while same < min(len(stack), len(open_calls)) and open_calls[same][0] == stack[same]:
            same += 1
        while len(open_calls) > same:
            frame, start = open_calls.pop()
            yield frame, start, tick, open_calls[-1][0] if open_calls else None
        open_calls += [(frame, tick) for frame in stack[same:]]


def numbering():
    return collections.defaultdict(itertools.count().__next__)


def text(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def dump_json(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


def collapsed(samples):
    return text(
        f"{';'.join([f'thread ({tid}): T{tid}', *map(label, stack)])} {count}"
        for (tid, stack), count in collections.Counter(samples).items()
    )


def austin(samples):
    lines = (
        ";".join([f"P{PID}", f"T0:{tid}", *(f"{file}:{name}:{n}" for name, file, n in stack)])
        + f" {TICK_US}"
        for tid, stack in samples
    )
    return text(["# austin: 3.7.0", f"# interval: {TICK_US}", "# mode: wall", "", *lines])


def svg(samples):
    """As flamegraph.pl draws it: upwards, at rounded positions."""
    stacks = sorted(("all", f"thread ({tid})", *map(label, stack)) for tid, stack in samples)
    prefixes = [[(depth, name) for depth, name in enumerate(stack)] for stack in stacks]
    scale = max(1180 / len(samples), 0.5)
    boxes = (
        f"<g><title>{escape(name)} ({end - start:,} samples, {(end - start) / len(samples):.2%})"
        f'</title><rect x="{10 + start * scale:.1f}" y="{999999 - 16 * depth}" '
        f'width="{(end - start) * scale:.1f}" height="15.0" /><text /></g>'
        for (depth, name), start, end, _ in calls_of(prefixes)
    )
    return text(['<?xml version="1.0"?>', '<svg onload="init(evt)">', *boxes, "</svg>"])


def speedscope_document(profiles, frames):
    frames = [{"name": name, "file": file, "line": line} for name, file, line in frames]
    schema = "https://www.speedscope.app/file-format-schema.json"
    return dump_json({"$schema": schema, "profiles": profiles, "shared": {"frames": frames}})


def speedscope(samples):
    frames = numbering()
    profiles = [
        {
            "type": "sampled",
            "name": f'Thread {tid} "T{tid}"',
            "unit": "seconds",
            "samples": [[frames[frame] for frame in stack] for stack in stacks],
            "weights": [TICK_US / 1e6] * len(stacks),
        }
        for tid, stacks in by_thread(samples).items()
    ]
    return speedscope_document(profiles, frames)


def edges_of(stacks):
    """(opens, frame, tick) in time order."""
    previous = ()
    for tick, stack in enumerate([*stacks, ()]):
        same = 0
        while same < min(len(stack), len(previous)) and previous[same] == stack[same]:
            same += 1
        yield from ((False, frame, tick) for frame in reversed(previous[same:]))
        yield from ((True, frame, tick) for frame in stack[same:])
        previous = stack


def speedscope_evented(samples):
    frames = numbering()
    profiles = [
        {
            "type": "evented",
            "name": f"T{tid}",
            "unit": "milliseconds",
            "events": [
                {"type": "O" if opens else "C", "at": tick * TICK_US / 1e3, "frame": frames[frame]}
                for opens, frame, tick in edges_of(stacks)
            ],
        }
        for tid, stacks in by_thread(samples).items()
    ]
    return speedscope_document(profiles, frames)


def chrome_trace(samples):
    """As py-spy writes it: a bare array of beginnings and ends."""
    return dump_json(
        [
            {
                "args": {"filename": frame[1], "line": frame[2]},
                "cat": "py-spy",
                "name": frame[0],
                "ph": "B" if opens else "E",
                "pid": PID,
                "tid": tid,
                "ts": tick * TICK_US,
            }
            for tid, stacks in by_thread(samples).items()
            for opens, frame, tick in edges_of(stacks)
        ]
    )


def nested_calls(stacks):
    """(frame, start, end) in ns, callees first. Each starts a nanosecond after its caller."""
    depths = [list(enumerate(stack)) for stack in stacks]
    for (depth, frame), start, end, _ in calls_of(depths):
        yield frame, start * TICK_US * 1000 + depth, end * TICK_US * 1000


def viztracer(samples):
    events = []
    for tid, stacks in by_thread(samples).items():
        lane = {"pid": PID, "tid": tid}
        events.append({"ph": "M", **lane, "name": "thread_name", "args": {"name": f"T{tid}"}})
        events += [
            {**lane, "ts": start / 1e3, "ph": "X", "dur": (end - start) / 1e3, "name": label(frame)}
            for frame, start, end in nested_calls(stacks)
        ]
    return dump_json({"traceEvents": events})


def perf_script(samples):
    lines = []
    for tid, stacks in by_thread(samples).items():
        for tick, stack in enumerate(stacks):
            time = 600 + tick * TICK_US / 1e6
            lines.append(f"T {tid} {PID}/{tid} [001] {time:.6f}:   {TICK_US}000 cpu-clock:u: ")
            lines += [
                f"\t    7f4db99a9066 py::{name}:{file}+0x6 (/tmp/perf-{PID}.map)"
                for name, file, _ in reversed(stack)
            ]
            lines.append("")
    return text(lines)


def firefox_tables(stacks, names, nodes):
    rows = []
    for stack in stacks:
        node = None
        for name, file, _ in stack:
            for twin in f"{name}:{file}", f"py::{name}:{file}":
                node = nodes[node, names[twin]]
        rows.append(node)
    return rows


def firefox(samples):
    """samply 0.13: tables in each thread, and each Python call twice."""
    threads = []
    for tid, stacks in by_thread(samples).items():
        names, nodes = numbering(), numbering()
        rows = firefox_tables(stacks, names, nodes)
        threads.append(
            {
                "name": f"T{tid}",
                "pid": str(PID),
                "tid": str(tid),
                "samples": {"stack": rows, "time": [i * TICK_US / 1e3 for i in range(len(rows))]},
                "stackTable": {"prefix": [n[0] for n in nodes], "frame": [n[1] for n in nodes]},
                "frameTable": {"func": list(names.values())},
                "funcTable": {"name": list(names.values())},
                "stringArray": list(names),
            }
        )
    meta = {"interval": TICK_US / 1e3, "preprocessedProfileVersion": 49}
    return dump_json({"meta": meta, "libs": [], "threads": threads})


def firefox_shared(samples):
    """Later versions: shared tables, and differences in place of times and rows."""
    names, nodes = numbering(), numbering()
    threads = [
        {
            "pid": PID,
            "tid": tid,
            "samples": {
                "stack": firefox_tables(stacks, names, nodes),
                "timeDeltas": [TICK_US / 1e3] * len(stacks),
                "weight": None,
            },
        }
        for tid, stacks in by_thread(samples).items()
    ]
    offsets = [0 if prefix is None else row - prefix for (prefix, _), row in nodes.items()]
    shared = {
        "stackTable": {"prefixOffset": offsets, "frame": [n[1] for n in nodes]},
        "frameTable": {"func": list(names.values())},
        "funcTable": {"name": list(names.values())},
        "stringArray": list(names),
    }
    meta = {"interval": TICK_US / 1e3, "preprocessedProfileVersion": 66}
    return dump_json({"meta": meta, "threads": threads, "shared": shared})


def call_graph(samples):
    """[self, total] in ticks for each (caller, callee), and for (None, function)."""
    costs = collections.defaultdict(lambda: [0, 0])
    for stack, count in collections.Counter(stack for _, stack in samples).items():
        functions = [(file, 1, name) for name, file, _ in stack]
        pairs = [*itertools.pairwise(functions), *((None, function) for function in functions)]
        for pair in dict.fromkeys(pairs):
            costs[pair][1] += count
        for pair in {(None, functions[-1]), (functions[-2] if stack[1:] else None, functions[-1])}:
            costs[pair][0] += count
    return costs


def pstats(samples):
    stats, callers = {}, collections.defaultdict(dict)
    for (caller, callee), ticks in call_graph(samples).items():
        figures = (1, 1, *(count * TICK_US / 1e6 for count in ticks))
        if caller is None:
            stats[callee] = (*figures, callers[callee])
        else:
            callers[callee][caller] = figures
    return marshal.dumps(stats)


def callgrind(samples):
    lines = ["version: 1", "positions: line", "events: us", ""]
    for (caller, callee), (own, total) in call_graph(samples).items():
        if caller is None:
            lines += [f"fl={callee[0]}", f"fn={callee[2]}", f"1 {own * TICK_US}"]
        else:
            lines += [f"fl={caller[0]}", f"fn={caller[2]}", f"cfl={callee[0]}", f"cfn={callee[2]}"]
            lines += ["calls=1 1", f"+1 {total * TICK_US}"]
    return text(lines)


def regions_of(samples):
    """A row for each region of each rank. Threads stand for ranks."""
    for rank, stacks in enumerate(by_thread(samples).values()):
        regions = collections.defaultdict(list)
        for frame, start, end in nested_calls(stacks):
            regions[frame[:2]].append((start, end))
        for (name, file), calls in regions.items():
            yield rank, name, file, *map(list, zip(*sorted(calls), strict=True))


def scope_json(samples):
    regions = [
        {"name": n, "rank": r, "source_file": f, "start_times_ns": starts, "end_times_ns": ends}
        for r, n, f, starts, ends in regions_of(samples)
    ]
    return dump_json({"format": "scope-profiler-profile", "format_version": 1, "regions": regions})


def hdf5(fill):
    image = io.BytesIO()
    with h5py.File(image, "w") as file:
        fill(file)
    return image.getvalue()


def scope_groups(samples):
    def fill(file):
        for rank, name, source, starts, ends in regions_of(samples):
            group = file.create_group(f"rank{rank}/regions/{name}")
            group.attrs["source_file"] = source
            group["start_times"], group["end_times"] = starts, ends

    return hdf5(fill)


def scope_columns(samples, schema=3, **storage):
    ranks, names, files, starts, ends = zip(*regions_of(samples), strict=True)
    counts = list(map(len, starts))
    ids = numbering()
    columns = {
        "rank_region_index/ranks": ranks,
        "rank_region_index/region_ids": [ids[name] for name in names],
        "rank_region_index/source_files": [file.encode() for file in files],
        "rank_region_index/event_counts": counts,
        "rank_region_index/event_offsets": [0, *itertools.accumulate(counts)][:-1],
    }
    all_starts, all_ends = list(itertools.chain(*starts)), list(itertools.chain(*ends))
    if schema == 2:
        columns |= {"events/start_times": all_starts, "events/end_times": all_ends}
    else:
        deltas = [b - a for row in starts for a, b in itertools.pairwise([0, *row])]
        durations = [end - start for start, end in zip(all_starts, all_ends, strict=True)]
        columns |= {"events/start_deltas": deltas, "events/durations": durations}

    def fill(file):
        file.attrs["scope_profiler_schema"] = schema
        file.create_dataset("region_table/names", data=list(ids), dtype=h5py.string_dtype())
        for path, values in columns.items():
            file.create_dataset(path, data=values, **(storage if "events/" in path else {}))

    return hdf5(fill)


def dump(samples):
    """Each sample stands for a thread."""
    return dump_json(
        [
            {
                "pid": PID,
                "thread_id": 140234907940672 + tid,
                "os_thread_id": tid,
                "thread_name": None,
                "owns_gil": False,
                "frames": [
                    {"name": name, "filename": file, "module": None, "line": line, "locals": None}
                    for name, file, line in reversed(stack)
                ],
            }
            for tid, (_, stack) in enumerate(samples, PID)
        ]
    )


def dump_text(samples):
    lines = [f"Process {PID}: python train.py", "Python v3.12.1 (/usr/bin/python3.12)", ""]
    for tid, (_, stack) in enumerate(samples, PID):
        lines += [f'Thread {tid} (idle): "T"', *(f"    {label(f)}" for f in reversed(stack))]
    return text(lines)


LINES = [collapsed, austin, svg, perf_script, callgrind, dump_text]
JSON = [speedscope, speedscope_evented, chrome_trace, viztracer, firefox, firefox_shared]
JSON += [scope_json, dump]
BINARY = [pstats, scope_groups, scope_columns]
ALL = LINES + JSON + BINARY

MAIN = ("main", "/srv/train.py", 30)
STEP = ("step", "/srv/train.py", 21)
SIZE = ("größe<T>", "/srv/my lib/a&b.py", 7)
LOAD = ("load", "/srv/data.py", 12)
# Ten samples in two threads: by function, (self, total).
SMALL = [(1, (MAIN, STEP, SIZE))] * 3 + [(1, (MAIN, STEP)), (1, (MAIN,)), (1, (MAIN, STEP, SIZE))]
SMALL += [(2, (MAIN, LOAD))] * 3 + [(2, (MAIN, LOAD, SIZE))]
SMALL_TABLE = {"größe<T>": (5, 5), "load": (3, 4), "step": (1, 5), "main": (1, 10)}
