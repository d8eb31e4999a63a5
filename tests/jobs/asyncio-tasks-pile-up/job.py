"""Publishes messages, and waits for each to be acknowledged."""

import asyncio
import os
from pathlib import Path

pending = set()


async def await_acknowledgement(message):
    await asyncio.Event().wait()
    print(len(message))


async def main():
    while True:
        for _ in range(10):
            pending.add(asyncio.create_task(await_acknowledgement(os.urandom(8000))))
        await asyncio.sleep(0.01)
        Path(os.environ["READY"]).touch()


asyncio.run(main())
