"""A crawler."""

import asyncio
import os
from pathlib import Path

import aiohttp


async def download(session):
    async with session.get("http://127.0.0.1:9000/0.2") as response:
        return await response.read()


async def crawl(session):
    while True:
        await download(session)
        Path(os.environ["READY"]).touch()


async def main():
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=2)) as session:
        await asyncio.gather(*(crawl(session) for _ in range(60)))


asyncio.run(main())
