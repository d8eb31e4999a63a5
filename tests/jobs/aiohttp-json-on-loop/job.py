"""A service that imports a catalogue."""

import json

from aiohttp import web

CATALOGUE = json.dumps([{"name": str(number), "price": number} for number in range(500_000)])


def parse_catalogue():
    return len(json.loads(CATALOGUE))


async def import_catalogue(_):
    return web.json_response(parse_catalogue())


async def ping(_):
    return web.Response()


app = web.Application()
app.add_routes([web.get("/import", import_catalogue), web.get("/ping", ping)])
web.run_app(app, host="127.0.0.1", port=8000)
