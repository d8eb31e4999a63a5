"""The man pages and the completion of each shell agree with --help."""

import os
import pty
import re
import shutil
import subprocess

import pytest
from support.installed import run
from support.programs import APP, CLI, SOURCE

COMMANDS = ["list", "record", "watch", "dump", "analyze", "convert", "diff", "check"]
COMPLETION = SOURCE / "data/completion"
ENV = {"PATH": f"{CLI.parent}:{os.environ['PATH']}", "TERM": "dumb"}


def options_in(text):
    """Pairs of short and long names, from --help or a rendered man page."""
    found = set(re.findall(r"^ {2,7}(?:(-\w), )?(--[a-z-]+)", text, re.M))
    return {(short, name) for short, name in found if not name.startswith("--help")}


def long_options(*program):
    return {name for _, name in options_in(run(*program, "--help"))} | {"--help"}


def render(page):
    result = subprocess.run(
        ["man", "--warnings", "--nh", "--local-file", SOURCE / "data/man" / page],
        env=os.environ | {"MANWIDTH": "1000"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_the_window_s_man_page():
    assert options_in(render("stakeout.1")) == options_in(run(APP, "--help"))


def test_the_command_line_s_man_page():
    assert re.findall(r"^  ([a-z]+) ", run(CLI, "--help"), re.M) == COMMANDS
    sections = dict(re.findall(r"^   (\w+).*\n((?:    .*\n|\n)+)", render("stakeout-cli.1"), re.M))
    for command in COMMANDS:
        shared = re.search(r"options under ([A-Z and]+)\.", sections[command])[1].split(" and ")
        text = "".join(sections[name] for name in [command, "ALL", *shared])
        assert options_in(text) == options_in(run(CLI, command, "--help")), command


def complete_in_bash(line, folder):
    script = """
        source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        "_${1/-/_}" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"
    """
    words = line.split(" ")
    return run("bash", "-c", script, COMPLETION / f"{words[0]}.bash", *words, env=ENV).split()


def complete_in_fish(line, folder):
    script = f"source {COMPLETION}/{line.split()[0]}.fish; complete -C '{line}'"
    output = run("fish", "--no-config", "-c", script, env=ENV, cwd=folder)
    return [entry.split("\t")[0] for entry in output.splitlines()]


def complete_in_zsh(line, folder):
    """zsh completes only at a terminal. This has it insert every match, and prints the line."""
    program = line.split()[0]
    shutil.copy(COMPLETION / f"{program}.zsh", folder / f"_{program}")
    (folder / ".zshrc").write_text(f"""
        fpath=({folder} $fpath); autoload compinit; compinit -u
        zstyle ':completion:*' completer _all_matches _complete
        zstyle ':completion:*' insert true
        finish() {{ zle complete-word; print -r -- $BUFFER >{folder}/line; exit }}
        zle -N finish; bindkey '^I' finish
        zle-line-init() {{ print ready }}; zle -N zle-line-init
    """)
    terminal, inner = pty.openpty()
    with open(terminal, "r+b", buffering=0) as screen, open(inner) as keyboard:
        shell = subprocess.Popen(
            ["setsid", "--ctty", "zsh", "-i"],
            env=os.environ | ENV | {"ZDOTDIR": str(folder)},
            **dict.fromkeys(["stdin", "stdout", "stderr"], keyboard),
        )
        while b"ready" not in screen.readline():
            pass
        screen.write(f"{line}\t".encode())
        shell.wait(60)
    typed = len(line.split(" ")) - 1
    return [word.rstrip("=\\") for word in (folder / "line").read_text().split()[typed:]]


@pytest.fixture(params=[complete_in_bash, complete_in_fish, complete_in_zsh])
def complete(request, folder):
    return lambda line: set(request.param(line, folder))


def test_commands_are_completed(complete):
    assert complete("stakeout-cli ") - {"--help", "--version"} == set(COMMANDS)


def test_options_are_completed(complete):
    assert complete("stakeout --") == long_options(APP)
    for command in COMMANDS:
        assert complete(f"stakeout-cli {command} --") == long_options(CLI, command)


def test_choices_are_completed(complete):
    assert complete("stakeout-cli record --mode ") == {"wall", "cpu", "gil"}
    formats = re.search(r"--to=FORMAT +(.*)", run(CLI, "convert", "--help"))[1]
    assert complete("stakeout-cli convert --to ") == set(re.split(", | or ", formats))
