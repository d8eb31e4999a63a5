"""Stores sensor readings, and answers each with that sensor's average."""

import signal
import sqlite3

import trio

database = sqlite3.connect("readings.db", check_same_thread=False)
database.executescript("""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE readings (sensor TEXT, value REAL);
    CREATE INDEX by_sensor ON readings (sensor);
""")
one_writer = trio.CapacityLimiter(1)


def store_reading(sensor, value):
    with database:
        database.execute("INSERT INTO readings VALUES (?, ?)", (sensor, float(value)))
    query = "SELECT avg(value) FROM readings WHERE sensor = ?"
    return database.execute(query, (sensor,)).fetchone()[0]


async def serve_sensor(stream):
    async for line in stream:
        mean = await trio.to_thread.run_sync(
            store_reading, *line.decode().split(), limiter=one_writer
        )
        await stream.send_all(f"{mean}\n".encode())


async def compact_on_request(requests):
    async for _ in requests:
        await trio.to_thread.run_sync(database.execute, "VACUUM", limiter=one_writer)


async def watch_signals(requests):
    with trio.open_signal_receiver(signal.SIGHUP) as signals:
        async for number in signals:
            await requests.send(number)


async def main():
    sender, receiver = trio.open_memory_channel(0)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(watch_signals, sender)
        nursery.start_soon(compact_on_request, receiver)
        await trio.serve_tcp(serve_sensor, 7000, host="127.0.0.1")


trio.run(main)
