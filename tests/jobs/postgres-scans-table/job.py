"""Searches orders."""

import psycopg
from flask import Flask

DSN = "postgresql://app@127.0.0.1/postgres"
app = Flask(__name__)
database = psycopg.connect(DSN, autocommit=True)
database.execute(
    "create temp table orders as select md5(g::text) from generate_series(1, 300000) g"
)


def find_orders():
    return database.execute("select count(*) from orders where md5 like '%abc%'").fetchone()


@app.get("/find")
def find():
    return {"count": find_orders()}
