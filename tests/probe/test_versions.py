"""What the probe reads from each version of Python, against what the program itself says."""

from support.probed import assert_stacks_are_true, wait_for_sleep
from support.trace import names_of, snapshot


def test_stacks_are_those_of_current_frames(workload, python):
    target = workload("parked.py", python=python)
    threads = assert_stacks_are_true(target.pid, target.truth)

    assert {(each.state, each.call, each.syscall) for each in threads.values()} == {
        ("waiting", "acquire", "futex")
    }
    methods = [frame.qualname for frame in threads["methods"].stack if frame.name == "forward"]
    assert methods == ["Encoder.forward", "Decoder.forward"]


def test_calls_are_named_whatever_their_arguments(workload, python):
    target = workload("calls.py", python=python)
    threads = snapshot(target.pid).by_name
    assert {name: threads[name].call for name in target.truth} == target.truth


def test_each_kind_of_wait_has_its_other_end(workload, python, folder):
    target = workload("waits.py", folder, python=python)
    wait_for_sleep(*(pid for known in target.truth.values() for pid in known.get("pids", [])))
    threads = snapshot(target.pid).by_name

    for name, known in target.truth.items():
        wait = threads[name].wait
        assert list(wait.pids) == known.get("pids", []), name
        assert wait.holder == known.get("holder", 0), name
        assert wait.target == known.get("target", wait.target), name
    assert {
        name: " ".join(
            [each.wait.kind, *sorted((each.wait.flags | each.flags) - {"peer-is-child"})]
        )
        for name, each in threads.items()
    } == {
        "MainThread": "sleep timed",
        "holder": "sleep timed",
        "tcp": "socket outside",
        "tcp-timed": "socket outside timed",
        "udp": "socket outside",
        "unix": "socket outside",
        "accept": "socket listening",
        "loop": "poll listening timed",
        "pipe-read": "pipe",
        "pipe-write": "pipe writing",
        "flock": "file-lock",
        "lockf": "file-lock",
        "child": "child peer-writes",
        "join": "lock join",
        **dict.fromkeys(["with-lock", "with-rlock", "acquire-lock", "acquire-rlock"], "lock"),
        **dict.fromkeys(["queue", "semaphore"], "lock"),
    }
    assert threads["child"].wait.peer == "yes" and "peer-is-child" in threads["child"].wait.flags
    assert threads["semaphore"].wait.target.startswith("/dev/shm/sem.")
    calls = [threads[name].call for name in ("tcp", "pipe-write", "holder", "with-lock", "loop")]
    assert calls == ["recv", "write", "sleep", "__enter__", "poll"]


def test_suspended_tasks_are_merged_with_their_awaits(workload, python):
    tasks = snapshot(workload("tasks.py", python=python).pid).tasks

    assert {" ".join(names_of(group.stack)): group.count for group in tasks} == {
        "handle query wait": 200,
        "stream rows sleep": 1,
        "guarded __aenter__ acquire": 1,
        "main": 1,
    }
    assert {"streamer", "Task-1"} <= {name for group in tasks for name in group.names}
    assert not any(group.ready for group in tasks)
    assert {names_of(group.stack)[0] for group in tasks if group.in_lock} == {"guarded", "stream"}
