"""Which py-spy the agent runs as root for alice."""

import os
import pwd
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from support.agent import STK, Agent
from support.programs import PY_SPY
from support.targets import compile_to, start_python, write_script


def elevated(py_spy, **env):
    return Agent("--py-spy", py_spy, env={"PKEXEC_UID": str(pwd.getpwnam("alice").pw_uid)} | env)


PROGRAM = r"""
#include <fcntl.h>
#include <stdio.h>

int main (int argc, char **argv, char **environment)
{
  creat (MARK, 0666);
  puts ("ours");
  while (*environment != NULL)
    puts (*environment++);
}
"""


def build_library(path, *options):
    return compile_to(path, "-shared", *options)


def build_py_spy(folder, *options):
    """Leaves a mark when it runs."""
    return compile_to(folder / "env/bin/py-spy", f'-DMARK="{folder}/ran"', *options, code=PROGRAM)


@pytest.fixture
def py_spy(folder):
    """Belongs to alice, and has a library beside it as Conda's does."""
    path = build_py_spy(folder, "-Wl,-rpath,$ORIGIN/../lib")
    build_library(folder / "env/lib/libunwind.so.8")
    for each in (folder / "env", *(folder / "env").rglob("*")):
        shutil.chown(each, "alice", "alice")
    return path


def let_bob_write(path):
    entries = [(1, 7, -1), (2, 7, pwd.getpwnam("bob").pw_uid), (4, 5, -1), (16, 7, -1), (32, 5, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    os.setxattr(path, "system.posix_acl_access", acl)


def share_with_bobs_group(path):
    shutil.chown(path, group="bob")
    path.chmod(0o775)


@pytest.mark.parametrize("part", ["bin/py-spy", "bin", ".", "lib", "lib/libunwind.so.8"])
@pytest.mark.parametrize(
    "loosen",
    [
        lambda path: shutil.chown(path, "bob"),
        lambda path: path.chmod(0o777),
        share_with_bobs_group,
        let_bob_write,
    ],
)
def test_what_a_third_user_can_change_is_never_run(py_spy, folder, part, loosen):
    loosen(folder / "env" / part)
    with elevated(py_spy) as agent:
        agent.dump(os.getpid())
        reply = agent.read()
    assert reply.refusal == STK.REFUSED_UNTRUSTED
    assert os.path.normpath(reply.get(STK.TAG_DETAIL)) == bytes(folder / "env" / part)
    assert not (folder / "ran").exists()


def test_links_count_and_so_does_where_they_lead(py_spy, folder):
    (folder / "links").mkdir()
    (folder / "links/py-spy").symlink_to("../env/bin/py-spy")
    for loose in None, folder / "env/bin", folder / "links":
        if loose:
            loose.chmod(0o777)
        with elevated(folder / "links/py-spy") as agent:
            culprit = agent.hello().get(STK.TAG_UNTRUSTED)
        assert (culprit and os.path.normpath(culprit)) == (loose and bytes(loose))


def test_library_folder_that_anyone_could_make(folder):
    with elevated(build_py_spy(folder, f"-Wl,-rpath,{folder}/lib")) as agent:
        assert agent.hello().get(STK.TAG_UNTRUSTED) == bytes(folder / "lib")


def through_rpath(folder, place):
    return [f"-Wl,--disable-new-dtags,-rpath,/usr/lib/none:{place}"]


def through_runpath(folder, place):
    return [f"-Wl,--enable-new-dtags,-rpath,{place}"]


def through_origin(folder, place):
    return [f"-Wl,-rpath,${{ORIGIN}}/../../{place.name}"]


def through_a_needed_path(folder, place):
    return [build_library(place / "libextra.so")]


def through_an_audit_library(folder, place):
    return [f"-Wl,--audit,{place}/libaudit.so"]


def through_the_loader(folder, place):
    headers = subprocess.check_output(["readelf", "-l", "/bin/sh"], text=True)
    loader = headers.partition("interpreter: ")[2].partition("]")[0]
    return [f"-Wl,--dynamic-linker,{shutil.copy(loader, place)}"]


def through_a_library(folder, place):
    library = build_library(folder / "env/lib/libextra.so", f"-Wl,-rpath,{place}")
    return [f"-L{library.parent}", "-lextra", "-Wl,-rpath,$ORIGIN/../lib"]


def through_a_library_of_the_system(folder, place):
    system = Path("/usr/local/lib/extra")
    build_library(system / "libextra.so", f"-Wl,-soname,libextra.so,-rpath,{place}")
    subprocess.run(["ldconfig", system], check=True)
    return [f"-L{system}", "-lextra"]


def through_a_folder_for_the_processor(folder, place):
    (folder / "env/lib/glibc-hwcaps").mkdir(parents=True)
    (folder / "env/lib/glibc-hwcaps/x86-64-v2").symlink_to(place)
    return ["-Wl,-rpath,$ORIGIN/../lib"]


@pytest.mark.parametrize(
    "link",
    [
        through_rpath,
        through_runpath,
        through_origin,
        through_a_needed_path,
        through_an_audit_library,
        through_the_loader,
        through_a_library,
        through_a_library_of_the_system,
        through_a_folder_for_the_processor,
    ],
)
def test_every_place_that_code_is_loaded_from_counts(folder, link):
    """Alice may trust her own folder, but a rule for sudo may not."""
    place = folder / "place"
    place.mkdir()
    py_spy = build_py_spy(folder, *link(folder, place))
    for owner, culprit in ("root", None), ("alice", None), ("bob", bytes(place)):
        shutil.chown(place, owner)
        (folder / "ran").unlink(missing_ok=True)
        with elevated(py_spy) as agent:
            hello = agent.hello()
        named = hello.get(STK.TAG_UNTRUSTED)
        assert (named and os.path.normpath(named)) == culprit
        assert (hello.get(STK.TAG_ROOT_ONLY) is not None) == (owner == "root")
        assert (folder / "ran").exists() == (culprit is None)


@pytest.mark.parametrize(
    "rpath", ["lib", "/usr/lib:", "/opt/$LIB", "$ORIGINAL", "$ORIGIN/$PLATFORM"]
)
def test_folder_that_is_not_fixed_is_refused(folder, rpath):
    with elevated(build_py_spy(folder, f"-Wl,-rpath,{rpath}")) as agent:
        assert agent.hello().get(STK.TAG_UNTRUSTED) == b""
    assert not (folder / "ran").exists()


def test_damaged_program_is_refused(py_spy):
    py_spy.write_bytes(py_spy.read_bytes()[:2000])
    with elevated(py_spy) as agent:
        assert agent.hello().get(STK.TAG_UNTRUSTED) == b""


def test_script_runs_as_root_only_for_root_itself(folder):
    script = write_script(folder / "bin/py-spy", f'touch {folder}/ran; exec {PY_SPY} "$@"')
    with elevated(script) as agent:
        assert agent.hello().get(STK.TAG_UNTRUSTED) == b""
    assert not (folder / "ran").exists()
    with Agent("--py-spy", script) as agent:
        hello = agent.hello()
    assert (hello.get(STK.TAG_UNTRUSTED), hello.get(STK.TAG_ROOT_ONLY)) == (None, None)
    assert (folder / "ran").exists()


def test_the_checked_file_runs_with_a_clean_environment(py_spy, spawn):
    py_spy.chmod(0o775)  # her own group, as Conda leaves it
    with elevated(py_spy, RUST_LOG="left over") as agent:
        py_spy.unlink()
        write_script(py_spy, "echo swapped")
        agent.dump(start_python(spawn).pid)
        output = agent.finish()[1]
    assert output.startswith(b"ours\n") and b"left over" not in output
