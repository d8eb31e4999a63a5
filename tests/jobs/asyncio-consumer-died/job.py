"""Loads rows through a bounded queue."""

import asyncio
import os
from pathlib import Path


async def store(rows):
    while True:
        print(100 / await rows.get())


async def read_rows(rows):
    for row in range(-5, 1000):
        await rows.put(row)


async def main():
    rows = asyncio.Queue(10)
    storing = asyncio.create_task(store(rows))
    Path(os.environ["READY"]).touch()
    await read_rows(rows)
    storing.cancel()


asyncio.run(main())
