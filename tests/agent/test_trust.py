"""Which py-spy the agent runs as root for alice."""

import os
import pwd
import shutil
import struct

import pytest
from support.agent import STK, Agent
from support.targets import start_python, write_script


def elevated(py_spy, **env):
    return Agent("--py-spy", py_spy, env={"PKEXEC_UID": str(pwd.getpwnam("alice").pw_uid)} | env)


@pytest.fixture
def py_spy(folder):
    """Belongs to alice, has a library beside it as Conda's does, and leaves a mark when it runs."""
    path = write_script(folder / "env/bin/py-spy", f"touch {folder}/ran; echo ours; env # $ORIGIN")
    (folder / "env/lib").mkdir()
    (folder / "env/lib/libunwind.so.8").touch()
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
    assert reply.get(STK.TAG_DETAIL) == bytes(folder / "env" / part)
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
    with elevated(write_script(folder / "bin/py-spy", "# $ORIGIN")) as agent:
        assert agent.hello().get(STK.TAG_UNTRUSTED) == bytes(folder / "lib")


def test_the_checked_file_runs_with_a_clean_environment(py_spy, spawn):
    py_spy.chmod(0o775)  # her own group, as Conda leaves it
    with elevated(py_spy, RUST_LOG="left over") as agent:
        py_spy.unlink()
        write_script(py_spy, "echo swapped")
        agent.dump(start_python(spawn).pid)
        output = agent.finish()[1]
    assert output.startswith(b"ours\n") and b"left over" not in output
