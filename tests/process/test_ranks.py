"""Ranks that only their relatives tell apart, as real processes. test-jobs.c has the rules."""

import subprocess

from support.programs import PYTHON, cli_json
from support.reports import Recording
from support.targets import start_python

WAIT = "print(flush=True); time.sleep(600)"

# What Lightning's subprocess launcher does, with a forked loader worker for each rank.
LIGHTNING = f"""import os, subprocess, sys, time
if "LOCAL_RANK" not in os.environ:
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT="1", NODE_RANK="0", WORLD_SIZE="2")
    os.environ["LOCAL_RANK"] = "0"
    subprocess.Popen([sys.executable, __file__], env=os.environ | {{"LOCAL_RANK": "1"}})
os.fork()
{WAIT}
"""

SLOW_FIRST = """import os, socket, subprocess, sys, time
def validate(): time.sleep(0.1)
def forward(): time.sleep(0.02)
first = "LOCAL_RANK" not in os.environ
if first:
    peer, theirs = socket.socketpair()
    env = os.environ | {"NODE_RANK": "0", "WORLD_SIZE": "2", "LOCAL_RANK": "1"}
    subprocess.Popen([sys.executable, __file__], env=env, stdin=theirs)
else:
    peer = socket.socket(fileno=0)
print(flush=True)
while True:
    forward()
    if first: validate()
    peer.send(b"x")
    peer.recv(1)
"""

SERVER = f"""import subprocess, sys, time
for title in sys.argv[1:]:
    subprocess.Popen([title, "-c", "import time; {WAIT}"], executable=sys.executable)
time.sleep(600)
"""


def start_script(spawn, path, code, *args, lines):
    path.write_text(code)
    process = spawn(PYTHON, path, *args, stdout=subprocess.PIPE)
    assert all(process.stdout.readline() for _ in range(lines))
    return process


def job_of(process, **kwargs):
    jobs = cli_json("list", **kwargs)["jobs"]
    (job,) = (job for job in jobs if any(p["pid"] == process.pid for p in job["processes"]))
    return job["kind"], [(p["role"], p["rank"]) for p in job["processes"]]


def test_lightnings_first_process_is_rank_0(spawn, folder):
    first = start_script(spawn, folder / "train.py", LIGHTNING, lines=4)
    assert job_of(first)[1] == [("rank", 0), ("worker", None), ("rank", 1), ("worker", None)]


def test_a_slow_first_process_is_the_straggler(spawn, folder):
    first = start_script(spawn, folder / "train.py", SLOW_FIRST, lines=2)
    recording = Recording(spawn, "--job", first.pid, output=folder)
    recording.wait_for("<module>", ticks=200, count=2)
    finding = cli_json("analyze", recording.stop())["findings"][0]
    assert (finding["kind"], finding["ranks"], finding["function"]) == (
        "straggler",
        [0],
        "validate",
    )


def test_titles_number_a_servers_workers_also_for_another_user(spawn, folder):
    titles = "VLLM::Worker_TP0", "VLLM::Worker_TP1"
    server = start_script(spawn, folder / "serve.py", SERVER, *titles, lines=2)
    for user in None, "alice":
        assert job_of(server, user=user) == ("vllm", [("rank", 0), ("rank", 1), ("main", None)])


def test_pods_of_an_indexed_job(spawn):
    pods = [
        start_python(spawn, env={"JOB_COMPLETION_INDEX": index, "HOSTNAME": f"fit-{index}"})
        for index in "01"
    ]
    assert job_of(pods[0]) == ("kubernetes", [("rank", 0), ("rank", 1)])
