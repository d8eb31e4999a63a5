import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.programs import BUILD, as_user
from support.window import Desktop


def pytest_configure():
    if not BUILD.is_dir():
        pytest.exit("Run these through tests/sandbox.sh, or with meson test.", 1)


@pytest.fixture
def folder():
    """A new folder that every test user can write to."""
    with tempfile.TemporaryDirectory() as path:
        os.chmod(path, 0o1777)
        yield Path(path)


@pytest.fixture
def spawn():
    """Start programs, each in a process group that ends with the test."""
    children = []

    def start(*argv, user=None, env=None, **kwargs):
        kwargs.setdefault("stdin", subprocess.DEVNULL)
        child = subprocess.Popen(
            list(map(str, argv)), start_new_session=True, **as_user(user, env), **kwargs
        )
        children.append(child)
        return child

    yield start

    # SIGTERM first: a launcher passes it on to ranks that lead sessions of their own.
    for number in (signal.SIGTERM, signal.SIGKILL):
        for child in children:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, number)
        for child in children:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(3)


@pytest.fixture
def desktop():
    """Opens the window. It must quit cleanly when the test ends."""
    session = Desktop()
    yield session
    session.close()
