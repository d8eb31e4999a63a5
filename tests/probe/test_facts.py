"""What the probe finds beside stacks: greenlets, ranks, counters, and changing threads."""

import subprocess

import pytest
from support.agent import STK, Agent
from support.probed import wait_for_sleep
from support.programs import PYTHON, cpu_seconds
from support.targets import start_python
from support.trace import dump, finish, names_of, read_until, record, snapshot, start_probe


def test_greenlets(workload):
    groups = snapshot(workload("greenlets.py").pid).tasks
    found = {" ".join(names_of(group.stack)): group for group in groups}

    assert {stack: group.count for stack, group in found.items()} == {
        "handle query": 50,
        "tick sleep": 1,
        "<module>": 1,
    }
    assert {group.kind for group in groups} == {"greenlet"}
    assert found["tick sleep"].names == ["ticker"]


def test_sockets_in_another_network_namespace(workload, folder):
    before = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    target = workload("waits.py", folder, before=before)
    threads = snapshot(target.pid).by_name
    for name in ("tcp", "unix"):
        wait, known = threads[name].wait, target.truth[name]
        assert (wait.target, list(wait.pids)) == (known["target"], known["pids"])
    assert threads["loop"].wait.flags == {"listening"}


def test_ranks_that_proc_does_not_show(spawn):
    code = """import os, setproctitle, time
setproctitle.setproctitle("worker" * 2000)
os.environ.update(LOCAL_RANK="1", TOKEN_RANK="secret", PIN="1234")
print(flush=True); time.sleep(600)"""
    target = start_python(spawn, code, env={"RANK": "5"})
    with open(f"/proc/{target.pid}/environ", "rb") as environ:
        assert b"RANK" not in environ.read()
    assert dump(target.pid).variables == {"RANK": 5, "LOCAL_RANK": 1}


@pytest.fixture
def follow(spawn):
    """Records code from its first input() on. Returns the agent and the target."""
    with Agent() as agent:

        def start(code):
            target = start_python(spawn, code, stdin=subprocess.PIPE, bufsize=0)
            wait_for_sleep(target.pid)
            start_probe(agent, target.pid)
            assert agent.read().kind == STK.REPLY_STARTED
            return agent, target

        yield start


def test_counters(follow):
    agent, target = follow("""import time
print(flush=True); input()
kept = open("/dev/zero", "rb").read(30 << 20)
open("/dev/null", "wb").write(kept[:5000000])
while time.process_time() < 0.3: pass
print(flush=True); time.sleep(600)""")
    target.stdin.write(b"\n")
    target.stdout.readline()
    wait_for_sleep(target.pid)
    agent.stop()
    trace = finish(agent)
    first, last = trace.counters[0], trace.counters[-1]
    growth = {name: last[name] - first[name] for name in first}

    assert 30 << 20 <= growth["read"] < 31 << 20 and 30 << 20 <= growth["resident"] < 37 << 20
    assert 5000000 <= growth["written"] < 5001000
    assert abs(last["cpu"] / 1e6 - cpu_seconds(target.pid)) < 0.025
    assert abs(trace.clocks[target.pid]["cpu"] - growth["cpu"]) < 30_000
    assert abs(trace.clocks[target.pid]["queued"] - growth["queued"]) < 10


def test_threads_that_come_and_go(follow):
    agent, target = follow("""import threading
def first(): input()
def second(): input()
def after(): input()
print(flush=True); input()
for work in first, second:
    thread = threading.Thread(target=work, name=work.__name__); thread.start(); thread.join()
after()""")
    for name in "first", "second", "after":
        target.stdin.write(b"\n")
        read_until(agent, lambda trace, name=name: trace.count(name))
    agent.stop()
    trace = finish(agent)

    assert {each.name for each in trace.threads.values()} >= {"first", "second"}
    assert list(trace.snapshots[-1].by_tid) == [target.pid]
    assert trace.count("first") + trace.count("second") + trace.count("after") <= trace.ticks


def test_one_of_many_idle_threads_wakes(follow):
    agent, target = follow("""import threading, time
def woken(): done.set(); time.sleep(600)
def after(): time.sleep(600)
done, events = threading.Event(), [threading.Event() for _ in range(100)]
for event in events:
    threading.Thread(target=lambda event=event: event.wait() and woken(), daemon=True).start()
print(flush=True); input()
events[50].set(); done.wait(); after()""")
    target.stdin.write(b"\n")
    trace = read_until(agent, lambda trace: trace.count("after") >= 30)
    assert trace.count("woken") >= trace.count("after") - 15 - trace.missed


def test_a_forked_child(spawn):
    code = """import os, threading, time
def child(): print(os.getpid(), flush=True); time.sleep(600)
print(flush=True)
threading.Thread(target=lambda: os.fork() or child()).start(); time.sleep(600)"""
    trace = record(int(start_python(spawn, code, bufsize=0).stdout.readline()), 0.2)
    assert trace.shares(lambda sample: sample.stack[-1].name) == {"child": 1}
    assert trace.starts[0]["flags"] == 2


def test_a_file_lock_is_known_by_its_device_and_range(spawn, folder):
    for name in "ab":
        (folder / name).mkdir()
    mounts = f"mount -t tmpfs a {folder}/a && mount -t tmpfs b {folder}/b"
    code = f"""import fcntl, os, time
def lock(name, start):
    file = open("{folder}/" + name, "a"); fcntl.lockf(file, fcntl.LOCK_EX, 1, start); return file
holders = []
for wanted in ("a/lock", 0), ("b/lock", 0), ("a/lock", 1):
    ready, done = os.pipe()
    holders.append(os.fork() or (lock(*wanted), os.write(done, b"."), time.sleep(600)))
    os.read(ready, 1)
assert os.stat("{folder}/a/lock").st_ino == os.stat("{folder}/b/lock").st_ino
print(holders[0], flush=True)
lock("a/lock", 0)"""
    command = "unshare", "--mount", "sh", "-c", f'{mounts} && exec "$0" -c "$1"', PYTHON, code
    target = spawn(*command, stdout=subprocess.PIPE)
    holder = int(target.stdout.readline())
    wait_for_sleep(target.pid)
    assert snapshot(target.pid).by_name["MainThread"].wait.pids == (holder,)


def test_a_peer_is_named_without_its_arguments(spawn):
    code = """import os, setproctitle, time
ready, done = os.pipe()
for title in "shop -p tulip", "[celeryd: tulip", "ray::Trainer", "ada:tulip@db":
    if os.fork() == 0:
        setproctitle.setproctitle(title); os.write(done, b"."); time.sleep(600)
    os.read(ready, 1)
import threading
for pid in open(f"/proc/self/task/{os.getpid()}/children").read().split():
    threading.Thread(target=os.waitpid, args=(int(pid), 0)).start()
print(flush=True); time.sleep(600)"""
    target = start_python(spawn, code)
    wait_for_sleep(target.pid)
    peers = {each.wait.peer for each in snapshot(target.pid).by_tid.values()}
    assert peers == {"", "shop", "celeryd", "ray::Trainer", "ada"}
