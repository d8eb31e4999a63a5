"""A service that throttles its clients."""

import time

from fastapi import FastAPI

app = FastAPI()


def throttle():
    time.sleep(0.1)


@app.get("/slow")
async def slow():
    throttle()


@app.get("/ping")
async def ping():
    return {}
