"""A service in front of another."""

import httpx
from flask import Flask

app = Flask(__name__)
client = httpx.Client()


def ask_forecast():
    return client.get("http://127.0.0.1:9000/0.6").json()


@app.get("/weather")
def weather():
    return ask_forecast()
