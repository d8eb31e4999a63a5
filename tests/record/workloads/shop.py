"""One service, for gunicorn as shop:app, or by itself on asyncio. Usage: shop.py serve|ask PORT"""

import asyncio
import itertools
import socket
import sys
import time

import plant


def render_page():
    plant.burn(0.002)
    return b"ok"


def query_stock():
    time.sleep(0.005)


def app(environ, start_response):
    query_stock()
    plant.maybe_fail()
    start_response("200 OK", [])
    return [render_page()]


async def handle(reader, writer):
    await reader.readuntil(b"\r\n\r\n")
    await asyncio.sleep(0.005)
    plant.maybe_fail()
    writer.write(b"HTTP/1.0 200 OK\r\n\r\n" + render_page())
    writer.close()


def compact_log(seconds):
    time.sleep(seconds)


async def serve(port):
    server = await asyncio.start_server(handle, "127.0.0.1", port)
    async with server:
        for seconds in itertools.cycle([3, 5]):
            await asyncio.sleep(25)
            await asyncio.to_thread(compact_log, seconds)


def ask(port, seconds, pause):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                client.sendall(b"GET / HTTP/1.0\r\n\r\n")
                client.recv(1000)
        time.sleep(pause)


if __name__ == "__main__" and sys.argv[1] == "serve":
    asyncio.run(serve(int(sys.argv[2])))
elif __name__ == "__main__":
    while True:
        ask(int(sys.argv[2]), 7, 0.04)
        ask(int(sys.argv[2]), 3, 0)
        time.sleep(5)
