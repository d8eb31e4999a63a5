"""Three steps in a loop. The argument makes `encode` that many times slower.

The steps allocate nothing: when they do, their sampled shares differ from one process to the next.
"""

import sys
from itertools import repeat


def decode():
    return sum(repeat(0, 400_000))


def resize():
    return sum(repeat(0, 200_000))


def encode(slowdown):
    return sum(repeat(0, 200_000 * slowdown))


print(flush=True)
while True:
    decode()
    resize()
    encode(int(sys.argv[1]))
