"""A service that renders a large table."""

from flask import Flask

app = Flask(__name__)


def render_rows():
    return len([f"<td>{number:.2f}</td>" for number in range(200_000)])


@app.get("/table")
def table():
    return {"rows": render_rows()}
