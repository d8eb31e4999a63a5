"""A service that hands blocking calls to threads."""

import asyncio
from urllib.request import urlopen

from aiohttp import web


def render_report():
    return urlopen("http://127.0.0.1:9000/1", timeout=9).read()


async def report(_):
    return web.Response(body=await asyncio.to_thread(render_report))


app = web.Application()
app.router.add_get("/report", report)
web.run_app(app, host="127.0.0.1", port=8000)
