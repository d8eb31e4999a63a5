"""Parks a thread in each way to write a call. Each is named by its source."""

import asyncio
import json
import threading
import time

never = threading.Lock()
never.acquire()
block = never.acquire
CALLS = {
    "acquire": [
        "never.acquire(yes, -1)",
        "never.acquire(blocking=bool(len([no, yes])), timeout=600)",
        "never.acquire(*[yes], **{'timeout': 600})",
        "never.acquire(yes if no else not no)",
        "return never.acquire(yes if no else not no)",
        "return never.acquire(yes if yes else no, 600 if no is None else 500)",
        "never.acquire(no or yes, yes and 600)",
        "never.acquire(no < yes < 2)",
        "never.acquire(bool([each for each in range(3) if each]))",
        "never.acquire(await asyncio.sleep(0, yes))",
        "never.acquire(f'{yes}{no!r:>9}' != '')",
        "(no or never).acquire()",
    ],
    "block": ["block()", "block(yes)", "block(*[yes])"],
    "local": ["local = block; local(yes)"],
    "join": ["''.join([str(each) for each in range(3)] and iter(block, None))"],
    "max": ["max([each for each in range(3)], key=block)"],
    "__enter__": ["with never: pass"],
    "__next__": ["for _ in iter(block, None): pass"],
    "": ["[block][0]()"],
}

truth = {source: name for name, sources in CALLS.items() for source in sources}
for source in truth:
    exec(f"async def call(yes=True, no=False):\n {source}")
    coroutine = globals()["call"]()
    threading.Thread(target=asyncio.run, args=[coroutine], name=source, daemon=True).start()
print(json.dumps(truth), flush=True)
time.sleep(600)
