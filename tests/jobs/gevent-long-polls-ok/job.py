"""A chat server that delivers messages by long polling."""

import collections
import time

from gevent import monkey
from gevent.pywsgi import WSGIServer
from gevent.queue import Empty, Queue

monkey.patch_all()
rooms = collections.defaultdict(Queue)


def next_message(room):
    try:
        return rooms[room].get(timeout=60)
    except Empty:
        return b""


def post_message(room, text):
    time.sleep(0.02)  # Stands in for the write to the history.
    rooms[room].put(text)
    return b"sent"


def application(environ, start_response):
    room = environ["PATH_INFO"]
    if environ["REQUEST_METHOD"] == "POST":
        body = post_message(room, environ["wsgi.input"].read())
    else:
        body = next_message(room)
    start_response("200 OK", [("Content-Type", "text/plain")])
    return [body]


WSGIServer(("127.0.0.1", 8000), application, log=None).serve_forever()
