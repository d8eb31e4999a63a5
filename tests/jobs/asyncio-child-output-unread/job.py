"""Runs a tool from a coroutine."""

import asyncio
import os
from pathlib import Path


async def convert():
    tool = await asyncio.create_subprocess_exec("yes", stdout=asyncio.subprocess.PIPE)
    Path(os.environ["READY"]).touch()
    await tool.wait()


asyncio.run(convert())
