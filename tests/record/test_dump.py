import fcntl
import json
from pathlib import Path

import pytest
from support.probed import wait_for_sleep
from support.programs import cli, cli_json, only_py_spy

PARENT = """
import subprocess, sys, time
subprocess.Popen(["sleep", "600"])
code = "import time\\ndef in_child(): print(flush=True); time.sleep(600)\\nin_child()"
subprocess.Popen([sys.executable, "-c", code])
def in_parent():
    time.sleep(600)
in_parent()
"""


@pytest.fixture
def ranks(start, folder):
    with open(folder / "barrier", "w") as barrier:
        fcntl.flock(barrier, fcntl.LOCK_EX)
        pids = [
            start("stuck.py", barrier.name, env={"RANK": str(rank), "WORLD_SIZE": "4"}).pid
            for rank in range(4)
        ]
        wait_for_sleep(*pids)
        yield pids


def test_stuck_rank_comes_first(ranks):
    text = cli("dump", "--job", ranks[0]).stdout
    assert text.splitlines()[0] == "Ranks 0-2 are in `all_reduce`; rank 3 is in `read_shard`."
    assert text.index("Rank 3 in read_shard") < text.index("Ranks 0-2 in all_reduce")

    groups = cli_json("dump", "--job", ranks[0])["groups"]
    assert [(group["function"], group["ranks"], group["odd"]) for group in groups] == [
        ("read_shard", [3], True),
        ("all_reduce", [0, 1, 2], False),
    ]
    assert groups[1]["pids"] == ranks[:3]
    assert groups[0]["threads"][0]["owns_gil"] is False


def test_saved_dump_opens_again(ranks, folder):
    report = cli("dump", "--job", ranks[0], "--output", folder).stdout.splitlines()[-1]
    processes = cli_json("analyze", report)["processes"]
    assert [(process["pid"], process["rank"]) for process in processes] == [
        (pid, rank) for rank, pid in enumerate(ranks)
    ]


@pytest.mark.parametrize(
    ("options", "shown", "saved"),
    [([], False, False), (["--locals"], True, False), (["--save-locals"], True, True)],
)
def test_locals_only_when_asked_for(ranks, folder, options, shown, saved):
    result = cli("dump", "--pid", ranks[3], "--json", "--output", folder, *options)
    files = Path(json.loads(result.stdout)["folder"]).rglob("*.*")
    assert ("sesame-42" in result.stdout) == ("passwords" in result.stderr) == shown
    assert any(b"sesame-42" in path.read_bytes() for path in files) == saved


def test_native_frames(ranks):
    (group,) = cli_json("dump", "--pid", ranks[3], "--native")["groups"]
    assert any(frame["native"] for frame in group["frames"])


def test_parent_with_mixed_children(start):
    parent = start(PARENT)
    wait_for_sleep(parent.pid)
    text = cli("dump", "--job", parent.pid).stdout
    assert "in_parent" in text and "in_child" in text


def test_failures_are_listed_beside_successes(start):
    own, foreign = start("spin.py", user="alice"), start("spin.py", user="bob")
    dump = cli_json("dump", "--match", "spin.py", user="alice", expect=3)
    assert [group["pids"] for group in dump["groups"]] == [[own.pid]]
    assert {process["pid"]: process["status"] for process in dump["processes"]} == {
        own.pid: "ok",
        foreign.pid: "permission-denied",
    }


def test_refusal_as_root_asks_for_no_password(start, stand_in):
    py_spy = stand_in("echo 'Error: Permission denied (os error 13)' >&2; exit 1", command="dump")
    result = cli("dump", "--pid", start("spin.py").pid, *only_py_spy(py_spy), expect=1)
    assert "even root" in result.stderr and "--elevate" not in result.stderr


def test_nothing_matches():
    assert "no such job" in cli("dump", "--match", "no such job", expect=1).stderr
