"""Runs jobs that the database announces."""

import os
from pathlib import Path

import psycopg

DSN = "postgresql://app@127.0.0.1/postgres"


def run_jobs():
    database = psycopg.connect(DSN, autocommit=True)
    database.execute("listen jobs")
    Path(os.environ["READY"]).touch()
    for notification in database.notifies():
        print(notification)


run_jobs()
