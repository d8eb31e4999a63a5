"""Keeps a shop's stock and its ledger in step."""

import asyncio
import os
from pathlib import Path

stock, ledger = asyncio.Lock(), asyncio.Lock()


async def reserve():
    async with stock:
        await asyncio.sleep(0.1)
        async with ledger:
            print("reserved")


async def restock():
    async with ledger:
        await asyncio.sleep(0.1)
        async with stock:
            print("restocked")


async def heartbeat():
    while True:
        await asyncio.sleep(0.5)
        Path(os.environ["READY"]).touch()


async def main():
    await asyncio.gather(reserve(), restock(), heartbeat())


asyncio.run(main())
