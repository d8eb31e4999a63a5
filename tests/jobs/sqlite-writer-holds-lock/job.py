"""Workers that share one SQLite file."""

import multiprocessing
import os
import sqlite3
import time
from pathlib import Path
from urllib.request import urlopen


def publish():
    urlopen("http://127.0.0.1:9000/500").read()


def export():
    with sqlite3.connect("events.db") as database:
        database.execute("insert into events values ('exported')")
        Path(os.environ["READY"]).touch()
        publish()


def note_events():
    database = sqlite3.connect("events.db", timeout=600)
    while True:
        with database:
            database.execute("insert into events values ('seen')")
        time.sleep(0.1)


if __name__ == "__main__":
    sqlite3.connect("events.db").execute("create table events (name)")
    for target in [note_events, note_events, export]:
        multiprocessing.Process(target=target).start()
