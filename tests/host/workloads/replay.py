"""Stands in for `ssh nodeN sh`: answers as an agent once did, with this node's ranks."""

import os
import pickle
import re
import sys

from support.agent import STK, frame, pack_fields, read_frame

NODE = int(sys.argv[-2].removeprefix("node"))
with open(os.environ["REPLIES"], "rb") as file:
    REPLIES = pickle.load(file)


def adapt(tag, value):
    if tag == STK.TAG_BOOT_ID:
        return tag, b"%d" % NODE
    if tag == STK.TAG_ENVIRONMENT:
        value = re.sub(rb"\bRANK=(\d)", lambda rank: b"RANK=%d" % (8 * NODE + int(rank[1])), value)
        value = value.replace(b"WORLD_SIZE=8", b"WORLD_SIZE=" + os.environb[b"RANKS"])
    return tag, value


while not sys.stdin.buffer.readline().startswith(b"start_agent "):
    pass
sys.stdin.buffer.readline()
os.write(1, STK.GREETING)

while request := read_frame(sys.stdin.buffer):
    kind, number, body = request
    pid = int.from_bytes(body[:8], "little") if len(body) > 8 else None
    for reply, fields in REPLIES.get((kind, pid), ()):
        sys.stdout.buffer.write(frame(reply, number, pack_fields(adapt(*each) for each in fields)))
    sys.stdout.buffer.flush()
