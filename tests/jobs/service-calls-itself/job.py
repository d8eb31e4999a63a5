"""A service whose page is built from its own API."""

import os
from pathlib import Path

import requests
from flask import Flask

app = Flask(__name__)


def load_user():
    Path(os.environ["READY"]).touch()
    return requests.get("http://127.0.0.1:8000/ping").json()


@app.get("/ping")
def ping():
    return {}


@app.get("/page")
def page():
    return load_user()
