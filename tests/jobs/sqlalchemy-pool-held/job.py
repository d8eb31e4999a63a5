"""A service that prices orders."""

import requests
from flask import Flask
from sqlalchemy import create_engine, text

app = Flask(__name__)
engine = create_engine("sqlite:///shop.db", pool_size=2, max_overflow=0)


def fetch_rate():
    return requests.get("http://127.0.0.1:9000/0.2", timeout=5).json()


@app.get("/quote")
def quote():
    with engine.connect() as connection:
        price = connection.execute(text("select 12")).scalar()
        return {"price": price, **fetch_rate()}
