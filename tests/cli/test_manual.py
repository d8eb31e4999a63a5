"""docs/command-line.md keeps up with the program."""

import os
import re
import subprocess

from support.programs import CLI, SOURCE, cli

MANUAL = (SOURCE / "docs/command-line.md").read_text()


def test_every_option_is_described():
    commands = re.findall(r"^  (\w+) ", cli("--help").stdout, re.MULTILINE)
    assert len(commands) >= 7
    for command in commands:
        for option in re.findall(r"^  (?:-\w, )?(--[\w-]+)", cli(command, "--help").stdout, re.M):
            assert re.search(f"`{option}[ `]", MANUAL), (command, option)


def test_the_examples_run(folder):
    script = "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL))
    path = f"{CLI.parent}:{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, check=True)
    assert (folder / "converted/thread-summary.txt").exists()
