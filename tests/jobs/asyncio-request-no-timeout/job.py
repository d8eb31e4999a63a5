"""Fetches a batch of pages."""

import asyncio
import os
from pathlib import Path

import httpx


async def fetch_page(client, seconds):
    return await client.get(f"http://127.0.0.1:9000/{seconds}")


async def main():
    async with httpx.AsyncClient(timeout=None) as client:
        Path(os.environ["READY"]).touch()
        await asyncio.gather(*(fetch_page(client, seconds) for seconds in [0, 0, 500, 0]))


asyncio.run(main())
