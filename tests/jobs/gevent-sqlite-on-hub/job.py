"""A service with a report and a ping."""

import sqlite3

from flask import Flask

app = Flask(__name__)
QUERY = """with recursive n(i) as (select 1 union all select i + 1 from n where i < 3e6)
select sum(i) from n"""


def count_visits():
    return sqlite3.connect(":memory:").execute(QUERY).fetchone()


@app.get("/report")
def report():
    return {"visits": count_visits()}


@app.get("/ping")
def ping():
    return {}
