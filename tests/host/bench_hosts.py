"""What many hosts cost."""

import os
import pickle
import subprocess
from pathlib import Path

from support.agent import STK, Agent
from support.programs import CLI, PYTHON, SOURCE, cpu_seconds
from support.reports import read_report
from support.targets import write_script

WORKLOADS = SOURCE / "tests/host/workloads"


def converse(spawn):
    """A real agent's replies about a real job of 8 ranks, by request type and pid."""
    env = {"WORLD_SIZE": "8", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "29500"}
    ranks = [
        spawn(PYTHON, WORKLOADS / "rank.py", env=env | {"RANK": str(n)}, stdout=subprocess.PIPE)
        for n in range(8)
    ]
    assert all(rank.stdout.readline() for rank in ranks)

    pids = [rank.pid for rank in ranks]
    replies = {(STK.REQUEST_PING, None): [(STK.REPLY_DONE, [])]}
    with Agent() as agent:
        hello = agent.hello()
        listed = [reply for pid, reply in agent.list().items() if pid in pids]
        heard = {(STK.REQUEST_HELLO, None): [hello], (STK.REQUEST_LIST, None): [*listed, hello]}
        for pid in pids:
            agent.dump(pid)
            heard[STK.REQUEST_DUMP, pid] = agent.read_until(STK.REPLY_DONE)
            agent.record(pid, rate=1000, duration=3000)
            heard[STK.REQUEST_RECORD, pid] = agent.read_until(STK.REPLY_DONE)
    for rank in ranks:
        rank.kill()
    return replies | {key: [(r.kind, r.fields) for r in each] for key, each in heard.items()}


def measure(folder, hosts):
    """CPU seconds and peak megabytes of stakeout-cli."""
    env = {"PATH": f"{folder}:{os.environ['PATH']}", "RANKS": str(8 * hosts)}
    options = [word for node in range(hosts) for word in ("--host", f"ssh:node{node}")]
    command = [CLI, "record", *options, "--match", "rank.py", "--output", folder]
    process = subprocess.Popen(
        command, env=os.environ | env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = cpu_seconds(process.pid)
    _, status, usage = os.wait4(process.pid, 0)
    report = Path(process.stdout.read().splitlines()[-1])
    assert status == 0 and len(list(report.glob("raw/*/*.svg"))) == 8 * hosts
    assert read_report(report)["total"] > 0
    return seconds, usage.ru_maxrss / 1024


def test_128_hosts_of_8_ranks(spawn, folder):
    (folder / "replies").write_bytes(pickle.dumps(converse(spawn)))
    variables = f"PYTHONPATH={SOURCE}/tests REPLIES={folder}/replies"
    write_script(folder / "ssh", f'{variables} exec {PYTHON} {WORKLOADS}/replay.py "$@"')
    (few_time, few_memory), (many_time, memory) = measure(folder, 16), measure(folder, 128)
    print(
        f"\n128 hosts against 16 (linear is 8x): {many_time / few_time:.1f}x the CPU time "
        f"({many_time:.2f} s), {memory / few_memory:.1f}x the memory ({memory:.0f} MB)"
    )
    assert many_time <= 10 * few_time and memory <= 10 * few_memory
