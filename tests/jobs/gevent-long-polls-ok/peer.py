"""Listeners in 210 rooms, of which ten have a writer."""

import asyncio
import os
import random
import time
from pathlib import Path


async def request(method, room, body=""):
    reader, writer = await asyncio.open_connection("127.0.0.1", 8000)
    writer.write(f"{method} /{room} HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
    reply = await reader.read()
    writer.close()
    return reply.partition(b"\r\n\r\n")[2]


async def listen(room):
    await asyncio.sleep(room / 200)
    while True:
        try:
            if sent := await request("GET", room):
                print(f"delivered in {time.monotonic() - float(sent):.3f} s", flush=True)
                Path(os.environ["READY"]).touch()
        except OSError:
            await asyncio.sleep(0.2)


async def write(room):
    await asyncio.sleep(3)
    while True:
        await request("POST", room, str(time.monotonic()))
        await asyncio.sleep(random.uniform(0.1, 0.5))


async def main():
    await asyncio.gather(*map(listen, range(210)), *map(write, range(10)))


asyncio.run(main())
