"""Pythons that are linked, packed or placed in other ways than the usual."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support.probed import WORKLOADS, assert_stacks_are_true, is_asleep
from support.programs import conda_python, wait_until
from support.targets import compile_to
from support.trace import dump, names_of, snapshot

LIBPYTHON = Path(sysconfig.get_config_var("LIBDIR"), sysconfig.get_config_var("INSTSONAME"))
EMBEDDER = (
    "int Py_BytesMain(int, char **); int main(int n, char **v) { return Py_BytesMain(n, v); }"
)


def test_a_shared_libpython_that_was_replaced_since(workload, folder):
    library = Path(shutil.copy(LIBPYTHON, folder))
    program = compile_to(folder / "service", library, f"-Wl,-rpath,{folder}", "-s", code=EMBEDDER)
    target = workload("parked.py", python=program)
    assert_stacks_are_true(target.pid, target.truth)

    library.unlink()
    library.write_text("another version")
    assert f"{library} (deleted)" in Path(f"/proc/{target.pid}/maps").read_text()
    assert_stacks_are_true(target.pid, target.truth)


@pytest.mark.parametrize("version", ["3.9", "3.14"])
def test_a_stripped_program_that_was_deleted_since(workload, folder, version):
    subprocess.run(["strip", "-o", folder / "python", conda_python(version)], check=True)
    home = {"PYTHONHOME": str(conda_python(version).parents[1])}
    libraries = {"LD_LIBRARY_PATH": f"{home['PYTHONHOME']}/lib"}
    target = workload("parked.py", python=folder / "python", env=home | libraries)
    (folder / "python").unlink()
    assert_stacks_are_true(target.pid, target.truth)


def test_uwsgi(spawn, folder):
    options = ["--plugin", "python3", "--enable-threads", "--logto", folder / "log"]
    target = spawn("uwsgi", *options, "--pyrun", WORKLOADS / "parked.py", stdout=subprocess.PIPE)

    def find_truth():
        lines = (folder / "log").read_text().splitlines() if (folder / "log").exists() else []
        return next((json.loads(line) for line in lines if line.endswith("]]}")), None)

    truth = wait_until(find_truth, "its stacks")
    wait_until(lambda: is_asleep(target.pid), "its threads to park")
    assert_stacks_are_true(target.pid, truth)


@pytest.mark.parametrize("version", ["3.9", "3.13"])
def test_in_namespaces_of_its_own(workload, folder, version):
    """Its thread ids differ from ours, and its files can't be seen from here."""
    script = f'mount --bind {conda_python(version).parents[1]} {folder} && exec "$@"'
    before = ["unshare", "--pid", "--mount", "--net", "--kill-child", "sh", "-c", script, "sh"]
    target = workload("parked.py", python=folder / "bin/python", before=before)
    pid = int(Path(f"/proc/{target.pid}/task/{target.pid}/children").read_text())
    wait_until(lambda: is_asleep(pid), "its threads to park")

    assert not list(folder.iterdir())
    assert_stacks_are_true(pid, target.truth)
    assert set(snapshot(pid).by_tid) == {int(x.name) for x in Path(f"/proc/{pid}/task").iterdir()}
    target.kill()


def test_every_interpreter_is_read(workload, python):
    threads = snapshot(workload("interpreters.py", python=python).pid).by_name
    assert {name: names_of(each.stack)[-3:] for name, each in threads.items()} == {
        "MainThread": ["<module>", "nap"],
        "first": ["host", "<module>", "first"],
        "second": ["host", "<module>", "second"],
    }


def test_a_version_that_is_not_known(spawn, folder):
    code = """#include <stdio.h>
#include <unistd.h>
char _PyRuntime[4096]; unsigned long Py_Version = 0x036300f0;
int main(void) { puts(""); fflush(stdout); pause(); }"""
    target = spawn(
        compile_to(folder / "python3.99", "-rdynamic", code=code), stdout=subprocess.PIPE
    )
    target.stdout.readline()
    trace = dump(target.pid)
    assert (trace.exit, trace.errors) == ("unsupported", "Python 3.99\n")
