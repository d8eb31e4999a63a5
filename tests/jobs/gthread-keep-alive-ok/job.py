"""A catalogue."""

import requests
from flask import Flask

app = Flask(__name__)


@app.get("/item")
def item():
    return requests.get("http://127.0.0.1:9000/0.03", timeout=5).json()
