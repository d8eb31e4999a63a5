"""Imports rows."""

import os
import sqlite3
from pathlib import Path


def save_row(database, row):
    database.execute("insert into rows values (?)", [row])
    database.commit()


database = sqlite3.connect("rows.db")
database.execute("create table rows (value)")
Path(os.environ["READY"]).touch()
for row in range(10**9):
    save_row(database, row)
