"""A service that checks user names."""

import re

from flask import Flask

app = Flask(__name__)
NAME = re.compile(r"^(\w+\s?)*$")


def is_valid_name(name):
    return NAME.match(name) is not None


@app.get("/check/<name>")
def check(name):
    return {"valid": is_valid_name(name)}
