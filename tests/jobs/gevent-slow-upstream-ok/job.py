"""A service in front of another."""

from urllib.request import urlopen

from flask import Flask

app = Flask(__name__)


@app.get("/page")
def page():
    return urlopen("http://127.0.0.1:9000/1", timeout=9).read()
