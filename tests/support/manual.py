"""The commands of the README and the manual, to be run as they are written."""

import os
import re

from support.installed import run
from support.programs import BUILD, SOURCE

PATH = {"PATH": f"{BUILD}/src:{os.environ['PATH']}"}


def blocks(page):
    return re.findall(r"```sh\n(.*?)```", (SOURCE / page).read_text(), re.DOTALL)


def example(page, words):
    """The one block of the page that holds the words."""
    (block,) = (block for block in blocks(page) if words in block)
    return block


def shell(script, env=None, **kwargs):
    """Run lines that must all succeed, with the built programs on PATH."""
    return run("sh", "-ec", script, env=PATH | (env or {}), **kwargs)
