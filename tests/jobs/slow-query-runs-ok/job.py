"""Builds a report."""

import os
from pathlib import Path

import psycopg

DSN = "postgresql://app@127.0.0.1/postgres"


def build_report(database):
    return database.execute(
        "select sum(length(md5(g::text))) from (select generate_series(1, 1e9) g) n"
    ).fetchone()


database = psycopg.connect(DSN)
Path(os.environ["READY"]).touch()
print(build_report(database))
