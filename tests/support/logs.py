"""Logs and tickets with stack dumps in them, as people paste and save them."""

import json
import subprocess

from support.figures import analyze
from support.programs import PYTHON, SOURCE

STUCK = SOURCE / "tests/formats/stuck.py"

WAITING = ["all_reduce (torch/distributed/distributed_c10d.py:2050)", "step (train.py:21)"]
LOADING = ["parse (data/rows.py:7)", "step (train.py:18)"]

# Each takes the writer's number and the line's.
PREFIXES = {
    "compose": lambda who, n: f"worker-{who}  | ",
    "srun": lambda who, n: f"{who:>2}: ",
    "sed": lambda who, n: f"{who}:",
    "parallel": lambda who, n: f"{500 + who}\t",
    "pdsh": lambda who, n: f"gpu{who:02}: ",
    "mpirun": lambda who, n: f"[1,{who}]<stderr>:",
    "torchrun": lambda who, n: f"[rank{who}]: ",
    "ray": lambda who, n: f"\033[36m(Actor ip=10.0.0.{who})\033[0m ",
    "kubectl": lambda who, n: f"[pod/job-{who}/main] 2026-05-01T10:00:{n % 60:02}.{n * 7919}Z ",
    "journal": lambda who, n: f"May  1 10:{n % 60:02}:00 host{who} job: ",
}
# These stand before the lines of all writers alike.
WRAPPERS = {
    "none": lambda n: "",
    "mail": lambda n: "> ",
    "reply": lambda n: ">> " if n % 2 else "> > ",
    "indented": lambda n: "    ",
    "ci": lambda n: f"2026-05-01T23:59:{n % 60:02}.{n:07}Z ",
    "buildkit": lambda n: f"#14 {n * 0.37:.3f} ",
    "uptime": lambda n: f"[{n * 1.5:8.2f}] ",
    "cat": lambda n: f"{n:>6}\t",
}
NOISE = [
    "epoch {a} step {b} loss 0.{b} tokens {b}",
    "[2026-05-01 10:00:{a:02}] INFO served; took {b}",
    "step={a};loss=0.{b};tokens {b}",
    "epoch {a};batch {b};seen {b}",
    "\033[1;32mINFO\033[0m requests {b}",
    "Process {b}: finished",
    "Thread {a} started (pool)",
    "Thread {a}",
    "It was fine on Friday (same data)",
    "    retrying ({a})",
    "    Loading weights (cached)",
    "UserWarning: slow call (lib/io.py:{b})",
    "we think it is parse (data/rows.py:7)",
    "train.py:{a} checkpoint {b}",
    '{{"level": "info", "pid": {b}, "msg": "done"}}',
    "Loss {b}",
    "2026-05-01 INFO a;b {b}",
    "{a};train;{b} {a}",
    "{a} {b}",
    "GET /a;session={b} 200",
    "Epoch {a}/60;lr 0.{b} {b}",
]
EXCEPTION = [
    "Traceback (most recent call last):",
    '  File "/srv/other.py", line 3, in failing',
    "    failing()",
    "ValueError: no",
]


def noise(rng, forms=NOISE):
    return rng.choice(forms).format(a=rng.randrange(60), b=rng.randrange(1, 9999))


def dump(pid, frames, heading=True):
    """The lines that py-spy prints for a process with one thread."""
    lines = [f"Process {pid}: python train.py", "Python v3.12.1 (/usr/bin/python3.12)", ""]
    thread = [f'Thread {pid} (idle): "MainThread"', *(f"    {frame}" for frame in frames)]
    return [*(lines if heading else []), *thread, "    <module> (train.py:40)"]


def job(pids=(500, 501, 502, 503), **kwargs):
    """Four dumps, of which the third is the odd one."""
    return [dump(pid, LOADING if i == 2 else WAITING, **kwargs) for i, pid in enumerate(pids)]


def as_json(lines):
    """What py-spy prints with --json for the process of dump()."""
    pid = int(next(line for line in lines if line.startswith("Thread")).split()[1])
    places = [line.strip()[:-1].replace(" (", ":").split(":") for line in lines if line[:1] == " "]
    frames = [{"name": name, "filename": file, "line": int(n)} for name, file, n in places]
    thread = {"pid": pid, "thread_id": 7, "thread_name": "MainThread", "os_thread_id": pid}
    return [thread | {"active": False, "owns_gil": False, "frames": frames}]


def as_json_lines(lines):
    return json.dumps(as_json(lines), indent=2).splitlines()


def text(*blocks):
    return "".join(f"{line}\n" for block in blocks for line in block)


def interleave(rng, blocks):
    """(writer, line) in a random order that keeps each writer's own."""
    turns = [who for who, block in enumerate(blocks) for _ in block]
    rng.shuffle(turns)
    rest = [iter(block) for block in blocks]
    return [(who, next(rest[who])) for who in turns]


def disguise(rng, blocks):
    """The blocks as one log, with prefixes, other lines and decoration."""
    prefix = rng.choice([None, *PREFIXES.values()])
    wrapper = rng.choice(list(WRAPPERS.values()))
    in_turn = [(who, line) for who, block in enumerate(blocks) for line in block]
    lines = [(0, line) for line in EXCEPTION]
    for who, line in interleave(rng, blocks) if prefix else in_turn:
        if rng.random() < 0.15:
            lines.append((rng.randrange(len(blocks)), noise(rng)))
        lines.append((who, line))
    lines += [(0, line) for line in [noise(rng), *EXCEPTION]]

    styles = [str, lambda line: f"\033[2m{line}\033[0m", lambda line: line.replace(" ", "\xa0")]
    style, end = rng.choice(styles), rng.choice(["\n", "\r\n"])
    before = [noise(rng) + end for _ in range(rng.choice([0, 3, 3000]))]
    return "".join(before) + "".join(
        wrapper(n) + (prefix(who, n) if prefix else "") + style(line) + end
        for n, (who, line) in enumerate(lines)
    )


def read(folder, content, **kwargs):
    (folder / "log").write_bytes(content.encode() if isinstance(content, str) else content)
    return analyze(folder / "log", **kwargs)


def stacks(report):
    """All that a report says about the stacks, without the names that prefixes add."""
    return {
        "stacks": sorted((group["frames"], group["threads"]) for group in report["dump"]["stacks"]),
        "processes": sorted(
            (process["pid"] or 0, [(t["tid"], t["name"]) for t in process["threads"]])
            for process in report["processes"]
        ),
    }


def innermost(report):
    return sorted(
        name
        for group in report["dump"]["stacks"]
        for name in [group["frames"][-1].split(" (")[0]] * group["threads"]
    )


def start_stuck(spawn, python=PYTHON, **kwargs):
    child = spawn(python, STUCK, stdout=subprocess.PIPE, **kwargs)
    child.stdout.readline()
    return child
