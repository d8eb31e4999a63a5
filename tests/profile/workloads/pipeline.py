"""Three steps in a loop. The argument makes `encode` that many times slower."""

import sys


def decode():
    return sum(range(200_000))


def resize():
    return sum(range(100_000))


def encode(slowdown):
    return sum(range(100_000 * slowdown))


print(flush=True)
while True:
    decode()
    resize()
    encode(int(sys.argv[1]))
