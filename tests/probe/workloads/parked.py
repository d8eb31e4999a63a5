"""Parks threads in many shapes of stack, then prints what sys._current_frames() says of them."""

import asyncio
import contextlib
import functools
import json
import sys
import threading
import time

never = threading.Lock()
never.acquire()


def park():
    never.acquire()


def recurse(depth):
    return recurse(depth - 1) if depth else park()


def numbers():
    yield 1
    yield park()


def through_generators():
    def outer():
        yield from numbers()

    return sum(each for each in outer())


def logged(function):
    @functools.wraps(function)
    def wrapper(*args):
        return function(*args)

    return wrapper


class Encoder:
    def __init__(self, then=None):
        if then:
            then()

    @logged
    def forward(self):
        Decoder().forward()


class Decoder:
    def forward(self):
        with contextlib.ExitStack():
            return sorted(
                [3, 2],
                key=lambda each: [park() for _ in range(each)],
            )


def größe_数据():
    try:
        raise ValueError
    except ValueError:
        park()


def construct():
    for i in range(2000):
        Encoder(park if i == 1999 else None)


async def inner():
    await asyncio.sleep(0)
    park()


async def outer():
    await inner()


def far_down():
    exec(compile("\n" * 70000 + "x = 1\n" * 400 + "park()", "<made>", "exec"))


def describe(frame):
    while frame:
        code = frame.f_code
        yield code.co_name, code.co_filename, frame.f_lineno
        frame = frame.f_back


def report():
    """Once two looks agree."""
    before = None
    while True:
        time.sleep(0.05)
        frames = sys._current_frames()
        now = {
            thread.name: list(describe(frames[thread.ident]))[::-1]
            for thread in threading.enumerate()
            if thread is not threading.current_thread()
        }
        if now == before and all(stack[-1][0] == "park" for stack in now.values()):
            return print(json.dumps(now), flush=True)
        before = now


sys.setrecursionlimit(3000)
for name, target in {
    "deep": lambda: recurse(900),
    "generators": through_generators,
    "methods": Encoder().forward,
    "名前 ü": größe_数据,
    "constructor": construct,
    "coroutines": lambda: asyncio.run(outer()),
    "far": far_down,
    "report": report,
}.items():
    threading.Thread(target=target, name=name, daemon=True).start()
park()
