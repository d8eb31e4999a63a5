"""Migrates a table."""

import os
from pathlib import Path

import psycopg

DSN = "postgresql://app@127.0.0.1/postgres"


def migrate():
    with psycopg.connect(DSN) as database:
        database.execute("alter table users add column email text")


reader = psycopg.connect(DSN)
reader.execute("create table users (name text)")
reader.commit()
reader.execute("select * from users")
Path(os.environ["READY"]).touch()
migrate()
