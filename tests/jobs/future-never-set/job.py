"""A model server that batches its requests."""

import queue
import threading
from concurrent.futures import Future

from flask import Flask

app, pending = Flask(__name__), queue.Queue()


def run_batches():
    for count in range(3, -1, -1):
        pending.get().set_result(1 / count)


threading.Thread(target=run_batches, daemon=True).start()


@app.get("/predict")
def predict():
    result = Future()
    pending.put(result)
    return {"score": result.result()}


@app.get("/ping")
def ping():
    return {}
