"""A service that refreshes its token for every request."""

import asyncio

import httpx
from fastapi import FastAPI

app, client, refreshing = FastAPI(), httpx.AsyncClient(), asyncio.Lock()


async def refresh():
    return (await client.get("http://127.0.0.1:9000/0.1")).json()


@app.get("/token")
async def token():
    async with refreshing:
        return await refresh()
