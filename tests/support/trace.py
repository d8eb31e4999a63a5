"""Runs the probe through the agent, and decodes its trace as docs/report-format.md describes."""

import os
import re
import struct
import time
from collections import Counter, namedtuple
from types import SimpleNamespace

from support.agent import STK, Agent
from support.programs import SOURCE


def read_names(prefix, header="trace-format.h"):
    """The members of an enumeration in order, as "file-lock" for STK_WAIT_FILE_LOCK."""
    text = (SOURCE / "src/probe" / header).read_text()
    (body,) = re.findall(rf"enum\s*{{(\s*STK_{prefix}\b.*?)}}", text, re.S)
    start = len(prefix.rpartition("_")[0]) + 1
    names = re.findall(r"^\s*STK_(?!N_)(\w+)", body, re.M)
    return [name[start:].lower().replace("_", "-") for name in names]


RECORDS = [None, *read_names("TRACE_START")]
START = read_names("START_TIME")
STATES = read_names("STATE_UNKNOWN")
SAMPLE_FLAGS = read_names("SAMPLE_TIMED")
WAITS = read_names("WAIT_UNKNOWN")
WAIT_FLAGS = read_names("WAIT_WRITING")
COUNTERS = read_names("COUNTER_RESIDENT")
EXITS = read_names("PROBE_EXIT_DONE", "contract.h")

Frame = namedtuple("Frame", "name qualname file first_line line")
Wait = namedtuple("Wait", "kind flags target peer holder pids")
Sample = namedtuple("Sample", "stack state flags call syscall wait")  # the outermost frame first
Thread = namedtuple("Thread", "tid name flags")
Tasks = namedtuple("Tasks", "kind stack ready in_lock count names")


def take_number(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def split_records(data):
    """A chunk that is cut off is left out."""
    while len(data) >= 4 and len(data) >= (end := 4 + struct.unpack_from("<I", data)[0]):
        at = 4
        while at < end:
            kind, at = take_number(data, at)
            size, at = take_number(data, at)
            yield RECORDS[kind], data[at : at + size]
            at += size
        data = data[end:]


def split_numbers(body):
    at = 0
    while at < len(body):
        value, at = take_number(body, at)
        yield value


def name_flags(value, names):
    return frozenset(name for bit, name in enumerate(names) if value >> bit & 1)


def names_of(stack):
    return [frame.name for frame in stack]


class Trace:
    def __init__(self, data):
        self.size, self.starts, self.snapshots, self.counters = len(data), [], [], []
        self.ticks = self.skipped = self.unread_threads = 0
        self.looks = self.missed = 0  # ticks with a sample of their own, and later ones without
        self.tasks_cut = False
        self.weights = Counter()  # of each thread's id and sample, in ticks
        self.threads, self.variables, self.clocks = {}, {}, {}
        for kind, body in split_records(data):
            if kind == "text":
                self.texts.append(body.decode(errors="replace"))
            else:
                getattr(self, f"read_{kind}".replace("-", "_"))(*split_numbers(body))

    def read_start(self, *values):
        self.starts.append(dict(zip(START, values, strict=True)))
        self.texts, self.functions, self.stacks, self.waits = [""], [None], [()], [None]
        self.samples, self.defined_threads, self.current = [None], [None], {}

    def read_function(self, name, qualname, file, line, flags):
        self.functions.append((*(self.texts[each] for each in (name, qualname, file)), line))

    def read_stack(self, caller, function, line):
        self.stacks.append((*self.stacks[caller], Frame(*self.functions[function], line)))

    def read_wait(self, kind, flags, target, peer, holder, *pids):
        texts = self.texts[target], self.texts[peer]
        self.waits.append(Wait(WAITS[kind], name_flags(flags, WAIT_FLAGS), *texts, holder, pids))

    def read_sample(self, stack, state, flags, call, syscall, wait):
        first = self.stacks[stack], STATES[state], name_flags(flags, SAMPLE_FLAGS)
        self.samples.append(Sample(*first, self.texts[call], self.texts[syscall], self.waits[wait]))

    def read_thread(self, tid, name, flags):
        self.defined_threads.append(Thread(tid, self.texts[name], flags))

    def read_tick(self, skipped, length, *changes):
        for number, sample in zip(changes[::2], changes[1::2], strict=True):
            thread = self.defined_threads[number]
            self.threads[thread.tid] = thread
            self.current[thread.tid] = self.samples[sample]
        self.ticks += length
        if length > 0:
            self.missed += length - 1 + (skipped if self.looks else 0)
            self.looks += 1
        self.skipped += skipped
        for tid, sample in self.current.items():
            if sample is not None and length > 0:
                self.weights[tid, sample] += length

    def read_counters(self, *values):
        self.counters.append(dict(zip(COUNTERS, values, strict=True)))

    def read_clocks(self, *values):
        for i in range(0, len(values), 4):
            clocks = self.clocks.setdefault(self.defined_threads[values[i]].tid, Counter())
            clocks.update(cpu=values[i + 1], queued=values[i + 2], runs=values[i + 3])

    def read_snapshot(self, closed):
        by_tid = {tid: sample for tid, sample in self.current.items() if sample is not None}
        by_name = {self.threads[tid].name: sample for tid, sample in by_tid.items()}
        self.snapshots.append(
            SimpleNamespace(by_tid=by_tid, by_name=by_name, closed=self.waits[closed], tasks=[])
        )

    def read_tasks(self, kind, stack, flags, count, *names):
        kind, names = ["task", "greenlet"][kind], [self.texts[name] for name in names]
        self.snapshots[-1].tasks.append(
            Tasks(kind, self.stacks[stack], flags & 1, flags & 4, count, names)
        )

    def read_tasks_cut(self):
        self.tasks_cut = True

    def read_unread_threads(self, count):
        self.unread_threads = count

    def read_variable(self, name, value):
        self.variables[self.texts[name]] = value

    def tid_of(self, name):
        return next(thread.tid for thread in self.threads.values() if thread.name == name)

    def count(self, function):
        """The samples in which it was on the stack, by its plain or its qualified name."""
        return sum(
            weight
            for (_, sample), weight in self.weights.items()
            if any(function in (frame.name, frame.qualname) for frame in sample.stack)
        )

    def shares(self, key, tid=None):
        """Of one thread's samples, or of all, by what `key` says of each."""
        found = Counter()
        for (each, sample), weight in self.weights.items():
            if tid in (None, each):
                found[key(sample)] += weight
        return Counter({name: weight / found.total() for name, weight in found.items()})


def read_until(agent, condition):
    """Reads the run under way until its trace so far meets the condition, and returns that."""
    deadline = time.monotonic() + 60
    while not condition(trace := Trace(agent.data)):
        assert time.monotonic() < deadline, trace.shares(lambda x: (x.stack[-1:], x.state))
        assert agent.read().kind not in (STK.REPLY_DONE, STK.REPLY_REFUSED)
    return trace


def finish(agent):
    """The trace of the run under way, with how it ended: `exit` is a name or a signal's number."""
    done = agent.finish()[0]
    assert done.refusal is None
    trace = Trace(agent.data)
    code = os.waitstatus_to_exitcode(done.number(STK.TAG_WAIT_STATUS))
    trace.done, trace.exit = done, EXITS[code] if code >= 0 else -code
    trace.errors = (done.get(STK.TAG_STDERR) or b"").decode()
    return trace


def start_probe(agent, pid, seconds=0, flags=0, **kwargs):
    agent.record(pid, flags, duration=int(seconds * 1000), program=STK.PROGRAM_PROBE, **kwargs)


def record(pid, seconds, user=None, **kwargs):
    with Agent(user=user) as agent:
        start_probe(agent, pid, seconds, **kwargs)
        return finish(agent)


def record_until(pid, condition, **kwargs):
    with Agent() as agent:
        start_probe(agent, pid, **kwargs)
        read_until(agent, condition)
        agent.stop()
        return finish(agent)


def dump(pid, user=None, **kwargs):
    with Agent(user=user) as agent:
        agent.dump(pid, program=STK.PROGRAM_PROBE, **kwargs)
        return finish(agent)


def snapshot(pid, **kwargs):
    trace = dump(pid, **kwargs)
    assert trace.exit == "done", trace.errors
    return trace.snapshots[0]


def encode_number(value):
    return bytes([value & 127 | 128]) + encode_number(value >> 7) if value > 127 else bytes([value])


def encode(*records):
    """A trace file of one chunk. A record is its kind and its numbers, or its text."""
    chunk = bytearray()
    for kind, *values in records:
        body = values[0].encode() if kind == "text" else b"".join(map(encode_number, values))
        chunk += encode_number(RECORDS.index(kind)) + encode_number(len(body)) + body
    return b"stakeout-trace 1\n" + struct.pack("<I", len(chunk)) + chunk
