"""Make report folders by hand, and check reports against their schema."""

import copy
import gzip
import hashlib
import json
import random
from datetime import UTC, datetime, timedelta

import jsonschema

from support.programs import SOURCE, cli_json

SITE = "/srv/env/lib/python3.11/site-packages"
ALL_REDUCE = f"all_reduce@{SITE}/torch/distributed/distributed_c10d.py:1540"
PARKED = (
    "_bootstrap@/usr/lib/python3.11/threading.py:995;"
    "_worker@/usr/lib/python3.11/concurrent/futures/thread.py:81"
)


def _closed(node):
    if isinstance(node, dict):
        for child in node.values():
            _closed(child)
        if "properties" in node:
            node["additionalProperties"] = False
    return node


SCHEMA = json.loads((SOURCE / "data/report-schema/report.schema.json").read_text())
# The published schema allows later additions. Ours must all be described in it.
VALIDATOR = jsonschema.Draft202012Validator(_closed(copy.deepcopy(SCHEMA)))


def analyze(*args, **kwargs):
    """The output of `analyze --json`, checked against the schema."""
    report = cli_json("analyze", *args, **kwargs)
    VALIDATOR.validate(report)
    return report


def _frame(text):
    name, _, place = text.partition("@")
    file, _, line = (place or "/srv/app/train.py:1").rpartition(":")
    return {"name": name, "file": file, "line": int(line), "col": None}


def speedscope(threads, rate=100):
    """py-spy's record of {(tid, name): {"main;work@/srv/app.py:7": samples}}."""
    frames, profiles = {}, []
    for (tid, name), stacks in threads.items():
        samples = []
        for stack, count in stacks.items():
            samples += [[frames.setdefault(f, len(frames)) for f in stack.split(";")]] * count
        random.Random(tid).shuffle(samples)
        profiles.append(
            {
                "type": "sampled",
                "name": f'Thread {tid} "{name}"',
                "unit": "seconds",
                "startValue": 0.0,
                "endValue": len(samples) / rate,
                "samples": samples,
                "weights": [1 / rate] * len(samples),
            }
        )
    shared = {"frames": [_frame(text) for text in frames]}
    document = {"profiles": profiles, "shared": shared, "exporter": "py-spy@0.4.2"}
    return json.dumps(document, separators=(",", ":")).encode()


def dump(pid, stack):
    """py-spy's dump of a main thread in `stack`."""
    frames = [
        {"name": f["name"], "filename": f["file"], "line": f["line"], "locals": None}
        for f in map(_frame, reversed(stack.split(";")))
    ]
    thread = {"pid": pid, "thread_id": 1, "thread_name": "MainThread", "os_thread_id": pid}
    return json.dumps([thread | {"active": False, "owns_gil": False, "frames": frames}]).encode()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def add_process(folder, pid, stacks, subfolder="", rate=100, **facts):
    """One process with a main thread in `stacks` and a parked thread."""
    n = sum(stacks.values())
    record = speedscope({(pid, "MainThread"): stacks, (pid + 1, "pool_0"): {PARKED: n}}, rate)
    put(folder / "raw" / subfolder / f"pid-{pid}.speedscope.json.gz", gzip.compress(record, 1))
    threads = [{"tid": pid + i, "cpu_seconds": cpu} for i, cpu in enumerate((n / 200, 0, 0.01))]
    known = {"pid": pid, "mode": "wall", "seconds": n / rate, "rate": rate, "threads": threads}
    put(folder / "facts" / subfolder / f"pid-{pid}.json", known | facts)


def make_job(folder, ranks=4, slow=2, workers=0, ranks_per_host=None, variety=0):
    """A job in which rank `slow` spends its time in `augment`. Later ranks have lower pids."""
    hosts = set()
    for rank in range(ranks):
        pid = 100_000 - 20 * (rank % (ranks_per_host or ranks))
        host = f"gpu-node-{rank // ranks_per_host:03}" if ranks_per_host else ""
        hosts.add(host or "node1")
        augment = 300 if rank == slow else 20
        stacks = {
            "<module>;step;forward@/srv/app/model.py:9": 150,
            "<module>;step;augment@/srv/app/train.py:41": augment,
            f"<module>;step;{ALL_REDUCE}": 350 - augment,
        }
        for i in random.Random(rank).sample(range(4 * variety), variety):
            layers = ";".join(f"layer_{j}@{SITE}/torch/nn/m{j}.py:{j}" for j in range(i % 30 + 1))
            stacks[f"<module>;step;{layers};op_{i}@{SITE}/torch/nn/functional.py:{i + 1}"] = 1
        command = ["/srv/env/bin/python", "-u", "train.py", "--config", "configs/large.yaml"]
        add_process(folder, pid, stacks, host, role="rank", rank=rank, ppid=1, command=command)
        for worker in range(workers):
            stacks = {"_worker_loop;decode@/srv/app/data.py:5": 50}
            add_process(folder, pid - 4 * (worker + 1), stacks, host, role="worker", ppid=pid)
    recording = {"format": "stakeout-report", "version": 1, "kind": "record", "name": "train.py"}
    hosts = [{"name": name, "clock_offset": -0.25} for name in sorted(hosts)]
    put(folder / "facts/recording.json", recording | {"hosts": hosts})
    return folder


def make_command(folder, seconds, samples=None, ending=None, **facts):
    """A recorded command that began with 2026 and spent its time in ten functions alike."""
    stacks = {f"step_{i}": round((samples or seconds * 100) / 10) for i in range(10)}
    add_process(folder, 10, stacks, offset=0, seconds=seconds, **facts)
    started = datetime(2026, 1, 1, tzinfo=UTC)
    recording = {"kind": "command", "command": ["python", "train.py"], "exit_status": 0}
    recording["started"] = started.isoformat()
    recording["ended"] = (started + timedelta(seconds=seconds)).isoformat()
    put(folder / "facts/recording.json", recording | (ending or {}))
    return folder


def fingerprint(folder):
    """Changes when anything below the folder does."""
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and hashlib.md5(path.read_bytes()).digest())
        for path in [folder, *folder.rglob("*")]
    }
