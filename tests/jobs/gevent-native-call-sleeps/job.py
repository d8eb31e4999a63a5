"""A service with a native client."""

import ctypes

from flask import Flask

app, library = Flask(__name__), ctypes.CDLL(None)


def ask_device():
    library.usleep(200_000)


@app.get("/slow")
def slow():
    ask_device()
    return {}


@app.get("/ping")
def ping():
    return {}
