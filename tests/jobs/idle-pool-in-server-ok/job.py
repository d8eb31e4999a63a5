"""A service with helpers that are seldom needed."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor
from logging.handlers import QueueListener

import uvicorn
from fastapi import FastAPI

app = FastAPI()


@app.get("/ping")
async def ping():
    return {}


if __name__ == "__main__":
    pool = ProcessPoolExecutor(2)
    list(pool.map(abs, range(4)))
    QueueListener(multiprocessing.Queue()).start()
    threading.Timer(3600, print).start()
    uvicorn.run(app, log_level="warning")
