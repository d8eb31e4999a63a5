"""A polite crawler."""

import asyncio
import os
from pathlib import Path

import aiohttp


async def download(session, slots):
    async with slots, session.get("http://127.0.0.1:9000/0.2") as response:
        Path(os.environ["READY"]).touch()
        return await response.read()


async def main():
    slots = asyncio.Semaphore(10)
    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(download(session, slots) for _ in range(5000)))


asyncio.run(main())
