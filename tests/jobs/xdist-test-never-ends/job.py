"""A test suite."""

import os
import socket
import threading
from pathlib import Path

import pytest


def serve(up):
    socket.create_server(("127.0.0.1", 99999))
    up.set()


def wait_until_up(up):
    Path(os.environ["READY"]).touch()
    up.wait()


@pytest.mark.parametrize("number", range(6))
def test_square(number):
    assert number * number >= number


def test_server_starts():
    up = threading.Event()
    threading.Thread(target=serve, args=[up]).start()
    wait_until_up(up)
