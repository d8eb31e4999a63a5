"""Fetches prices."""

import asyncio
import os
from pathlib import Path

import httpx


async def fetch_price(client):
    return (await client.get("http://127.0.0.1:9000/0.1")).json()


async def fetch_all():
    async with httpx.AsyncClient() as client:
        while True:
            await fetch_price(client)
            Path(os.environ["READY"]).touch()


asyncio.run(fetch_all())
