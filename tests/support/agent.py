"""Speaks the agent's protocol, with the constants read from its header."""

import re
import struct
import subprocess
from pathlib import Path
from types import SimpleNamespace

from support.programs import AGENT, SOURCE, as_user


def read_constants():
    constants = {}
    text = re.sub(r"/\*.*?\*/", "", (SOURCE / "src/agent/protocol.h").read_text(), flags=re.S)
    for body in re.findall(r"enum\s*{(.*?)}", text, re.S):
        value = -1
        for name, formula in re.findall(r"STK_(\w+)(?: = ([\d *<]+))?,", body):
            value = constants[name] = eval(formula) if formula else value + 1
    constants["GREETING"] = b"\n%s\n" % re.search(r'STK_PROTOCOL "(.*)"', text)[1].encode()
    return SimpleNamespace(**constants)


STK = read_constants()


def frame(kind, number, body=b""):
    return struct.pack("<IBI", len(body), kind, number) + body


def pack_values(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def pack_fields(fields):
    return b"".join(struct.pack("<BI", tag, len(value)) + value for tag, value in fields)


def read_frame(stream):
    """Type, id and body; None at the end."""
    header = stream.read(STK.HEADER_SIZE)
    if len(header) < STK.HEADER_SIZE:
        return None
    size, kind, number = struct.unpack("<IBI", header)
    return kind, number, stream.read(size)


def start_time(pid):
    return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19])


class Reply:
    def __init__(self, kind, number, body):
        self.kind, self.id, self.body, self.fields = kind, number, body, []
        while body:
            tag, size = struct.unpack_from("<BI", body)
            self.fields.append((tag, body[5 : 5 + size]))
            body = body[5 + size :]

    @property
    def programs(self):
        """The fields that describe each, by its number."""
        found = []
        for tag, value in self.fields:
            if tag == STK.TAG_SAMPLER:
                found.append({})
            elif found:
                found[-1][tag] = value
        return found

    def get(self, tag):
        """Of the programs' fields, py-spy's."""
        if STK.TAG_SAMPLER < tag <= STK.TAG_ROOT_ONLY:
            return self.programs[STK.PROGRAM_EXTERNAL].get(tag)
        return dict(self.fields).get(tag)

    def number(self, tag):
        return int.from_bytes(self.get(tag), "little")

    @property
    def pid(self):
        return int(self.get(STK.TAG_STAT).split()[0])

    @property
    def refusal(self):
        return self.number(STK.TAG_REFUSAL) if self.kind == STK.REPLY_REFUSED else None


class Agent:
    def __init__(self, *args, user=None, env=None, program=AGENT):
        self.process = subprocess.Popen(
            [program, *args], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **as_user(user, env)
        )
        self.last_id = 0
        self.data = b""  # all that has come since the last request
        assert self.process.stdout.read(len(STK.GREETING)) == STK.GREETING

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.communicate(timeout=60)

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, kind, *values):
        self.last_id += 1
        self.data = b""
        self.write(frame(kind, self.last_id, pack_values(*values)))

    def read(self):
        reply = Reply(*read_frame(self.process.stdout))
        self.data += reply.get(STK.TAG_DATA) or b""
        return reply

    def read_until(self, *kinds):
        replies = [self.read()]
        while replies[-1].kind not in (*kinds, STK.REPLY_REFUSED):
            replies.append(self.read())
        return replies

    def hello(self):
        self.send(STK.REQUEST_HELLO)
        return self.read()

    def list(self, since=0):
        self.send(STK.REQUEST_LIST, since)
        return {reply.pid: reply for reply in self.read_until(STK.REPLY_HOST)[:-1]}

    def record(
        self,
        pid,
        flags=STK.RUN_IDLE,
        rate=100,
        duration=0,
        patience=60_000,
        started=None,
        program=STK.PROGRAM_EXTERNAL,
    ):
        started = start_time(pid) if started is None else started
        self.send(STK.REQUEST_RECORD, pid, started, flags, rate, duration, patience, program)

    def dump(self, pid, flags=0, patience=60_000, program=STK.PROGRAM_EXTERNAL):
        self.send(STK.REQUEST_DUMP, pid, start_time(pid), flags, 0, 0, patience, program)

    def stop(self):
        self.write(frame(STK.REQUEST_STOP, self.last_id))

    def finish(self):
        """The last reply of a run, and its data."""
        return self.read_until(STK.REPLY_DONE)[-1], self.data
