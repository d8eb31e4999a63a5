"""Sends what is put into an outbox."""

import asyncio
import os
from pathlib import Path

outbox = []


async def drain_outbox():
    while True:
        if outbox:
            print(outbox.pop())
        await asyncio.sleep(0)


Path(os.environ["READY"]).touch()
asyncio.run(drain_outbox())
