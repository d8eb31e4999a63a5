"""Checks that a service is alive."""

import asyncio
import os
from pathlib import Path

import httpx


async def is_alive(client):
    request = client.build_request("GET", "http://127.0.0.1:9000/0")
    return (await client.send(request, stream=True)).is_success


async def probe(client):
    while await is_alive(client):
        Path(os.environ["READY"]).touch()


async def main():
    async with httpx.AsyncClient(limits=httpx.Limits(max_connections=5), timeout=None) as client:
        await asyncio.gather(*(probe(client) for _ in range(8)))


asyncio.run(main())
