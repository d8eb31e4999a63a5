"""What the agent tells about processes, and what it keeps to itself."""

import os
import shutil
import subprocess

from support.agent import STK, Agent
from support.programs import AGENT, PY_SPY, PYTHON, wait_until
from support.targets import start_python


def make_venv(prefix, owner):
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/python").symlink_to(PYTHON)
    (prefix / "pyvenv.cfg").write_text("home = /usr/bin\n")
    shutil.chown(prefix, owner)
    return prefix / "bin/python"


def describe(pid, **kwargs):
    with Agent(**kwargs) as agent:
        return agent.list()[pid]


def test_only_allowed_variables_leave(spawn):
    secrets = {"API_TOKEN": "hush", "RANK_SECRET": "hush", "XRANK": "hush", "A": "\nRANK=hush"}
    target = start_python(spawn, env=secrets | {"RANK": "3"}, user="alice")
    with Agent() as agent:
        agent.dump(target.pid)
        everything = [*agent.read_until(STK.REPLY_DONE), agent.hello(), *agent.list().values()]
        variables = agent.list()[target.pid].get(STK.TAG_ENVIRONMENT).split(b"\0")
    assert b"RANK=3" in variables
    assert not any(b"hush" in reply.body for reply in everything)


def test_ancestors_come_along_but_no_other_program(spawn):
    other = spawn("sleep", "600")
    code = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    shell = spawn("sh", "-c", f"{PYTHON} -c '{code}'; :", stdout=subprocess.PIPE)
    python = int(shell.stdout.readline())
    with Agent() as agent:
        listed = agent.list()
    assert {shell.pid, python} <= listed.keys() and other.pid not in listed
    assert listed[shell.pid].get(STK.TAG_ENVIRONMENT) is None


def test_another_users_process_is_listed_without_its_private_facts(spawn):
    reply = describe(start_python(spawn).pid, user="alice")
    assert reply.get(STK.TAG_USER) == b"root"
    assert reply.get(STK.TAG_EXE) is None and reply.get(STK.TAG_ENVIRONMENT) is None


def test_embedded_interpreter(spawn, folder):
    (folder / "server.c").write_text(
        "#include <stdio.h>\n#include <unistd.h>\nint Py_Fake (void);\n"
        'int main (void) { puts (""); fflush (stdout); pause (); return Py_Fake (); }'
    )
    (folder / "fake.c").write_text("int Py_Fake (void) { return 0; }")
    library = folder / "libpython3.11.so"
    subprocess.run(["cc", "-shared", "-o", library, folder / "fake.c"], check=True)
    subprocess.run(["cc", "-o", folder / "server", folder / "server.c", library], check=True)
    server = spawn(folder / "server", stdout=subprocess.PIPE)
    server.stdout.readline()
    assert describe(server.pid).get(STK.TAG_LIBPYTHON) == bytes(library)


def test_old_processes_come_without_details(spawn):
    target = start_python(spawn)
    with Agent() as agent:
        reply = agent.list(since=2**60)[target.pid]
    assert reply.get(STK.TAG_CMDLINE) and reply.get(STK.TAG_STATUS) is None


def test_program_that_becomes_python_is_found(spawn):
    shell = spawn("sh", "-c", f"read line; exec {PYTHON} -c 'input()'", stdin=subprocess.PIPE)
    with Agent() as agent:
        assert not any(shell.pid in agent.list(since=1) for _ in range(3))
        os.write(shell.stdin.fileno(), b"\n")
        wait_until(lambda: shell.pid in agent.list(since=1), "it to be listed")


def test_root_reads_pyvenv_only_as_the_targets_user(spawn, folder):
    target = start_python(spawn, python=make_venv(folder / "env", "alice"), user="alice")
    config = folder / "env/pyvenv.cfg"
    assert describe(target.pid).get(STK.TAG_PYVENV) == b"home = /usr/bin\n"

    config.write_text("x" * 100_000)
    assert len(describe(target.pid).get(STK.TAG_PYVENV)) <= 4096

    config.chmod(0o660)
    assert describe(target.pid).get(STK.TAG_PYVENV) is None

    config.unlink()
    config.symlink_to("/etc/passwd")
    assert describe(target.pid).get(STK.TAG_PYVENV) is None

    config.unlink()
    os.mkfifo(config, 0o666)
    assert describe(target.pid).get(STK.TAG_PYVENV) is None


def test_py_spy_of_an_environment_is_used_only_by_its_user(spawn, folder):
    start_python(spawn, python=make_venv(folder / "env", "alice"), user="alice")
    (folder / "env/bin/py-spy").symlink_to(PY_SPY)
    for user, expected in ("alice", bytes(folder / "env/bin/py-spy")), ("bob", None), (None, None):
        with Agent(user=user, env={"PATH": "/nowhere"}) as agent:
            agent.list()
            assert agent.hello().get(STK.TAG_SAMPLER_PATH) == expected


def test_path_comes_before_the_bundled_copy(folder):
    (folder / "bundled").symlink_to(PY_SPY)
    for path, expected in (PY_SPY.parent, PY_SPY), ("/nowhere:.:", folder / "bundled"):
        with Agent("--fallback", folder / "bundled", env={"PATH": str(path)}) as agent:
            assert agent.hello().get(STK.TAG_SAMPLER_PATH) == bytes(expected)


def test_agent_needs_nothing_from_the_hosts_libc(folder):
    shutil.copy(AGENT, folder)
    output = subprocess.check_output(["chroot", folder, "/stakeout-agent", "--version"])
    assert output.strip() == STK.GREETING.strip()
