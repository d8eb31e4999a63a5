"""A chat server, with its users."""

import asyncio
import os
from pathlib import Path

import aiohttp
from aiohttp import web


async def forward(outbox, websocket):
    while True:
        await websocket.send_str(await outbox.get())


async def chat(request):
    websocket, outbox = web.WebSocketResponse(), asyncio.Queue()
    await websocket.prepare(request)
    sender = asyncio.create_task(forward(outbox, websocket))
    async for message in websocket:
        outbox.put_nowait(message.data)
    sender.cancel()
    return websocket


async def main():
    app = web.Application()
    app.router.add_get("/", chat)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 8000).start()
    async with aiohttp.ClientSession() as session:
        users = [await session.ws_connect("http://127.0.0.1:8000/") for _ in range(50)]
        Path(os.environ["READY"]).touch()
        await asyncio.Event().wait()
        print(len(users))


asyncio.run(main())
