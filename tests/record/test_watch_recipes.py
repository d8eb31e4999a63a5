"""The recipes of the manual's page on watching, as written, and the memory limit."""

import json
import re
import shlex
import signal
import subprocess
import time

from support import kubernetes, slurm
from support.machine import run_in_guest
from support.manual import PATH, example, shell
from support.programs import BUILD, CLI, PYTHON, SOURCE, wait_until
from support.targets import running
from support.watching import STEPS, WORKLOADS, get_trigger

MANUAL = (SOURCE / "docs/watching.md").read_text()
DEADLOCK = "import threading\nlock = threading.Lock()\ndef step():\n lock.acquire()\nstep(), step()"


def read_reports(folder):
    return [json.loads(path.read_text()) for path in folder.glob("**/py-spy-*/report.json")]


def test_a_wrapped_command(folder):
    (folder / "train.py").write_text("import os, time\ntime.sleep(1)\nos.abort()")
    line = example("docs/watching.md", "watch --output reports -- python3").strip()
    assert shell(f"{line} || echo $?", cwd=folder).strip() == "134"
    (report,) = read_reports(folder)
    assert "signal 6" in report["verdict"]["summary"]


def test_the_batch_script_ends_a_job_that_hangs(folder):
    slurm.start()
    (folder / "train.py").write_text(DEADLOCK)
    (folder / "job.sh").write_text(example("docs/watching.md", "#SBATCH"))
    job = slurm.as_alice("sbatch", "--parsable", "--chdir", folder, folder / "job.sh", env=PATH)
    wait_until(lambda: not slurm.as_alice("squeue", "-h"), "the job to be cancelled", 180)
    (report,) = read_reports(folder / "reports" / job)
    assert (get_trigger(report), report["findings"][0]["function"]) == ("standstill", "step")


def test_the_systemd_unit(spawn, folder):
    """systemd checks the unit. The test then does with it what systemd would."""
    (unit,) = re.findall(r"```ini\n(.*?)```", MANUAL, re.S)
    (folder / "shop.service").write_text(unit)
    subprocess.run(["ln", "-sf", CLI, "/usr/local/bin"], check=True)
    verify = ["systemd-analyze", "verify", "--man=no", folder / "shop.service"]
    assert subprocess.run(verify, capture_output=True, check=True).stderr == b""

    command = re.search("ExecStart=(.*)", unit)[1].replace("${STATE_DIRECTORY}", str(folder))
    env = PATH | {"PLANTS": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
    with open(folder / "log", "w") as log:
        service = spawn(*shlex.split(command), cwd=WORKLOADS, env=env, stderr=log, user="alice")
    wait_until(lambda: "Booting worker" in (folder / "log").read_text(), "gunicorn")
    service.send_signal(signal.SIGHUP)
    wait_until(lambda: (folder / "log").read_text().count("Booting worker") == 2, "the reload")
    time.sleep(3)
    service.terminate()
    assert service.wait(60) == 0
    assert list(map(get_trigger, read_reports(folder))) == ["termination"]


def test_the_entry_point_of_a_container(folder):
    command = json.loads(re.search(r"command: (\[.*\])", MANUAL)[1])
    (folder / "train.py").write_text("import os, time\ntime.sleep(5)\nos.abort()")
    paths = {"stakeout-cli": CLI, "/reports": folder, "train.py": folder / "train.py"}
    kubernetes.start()
    main = kubernetes.container("trainer", *(paths.get(word, word) for word in command))
    kubernetes.run_pod("train-0", "train", main, folders=[folder, BUILD])
    wait_until(lambda: read_reports(folder) and not running("stakeout-cli"), "the container's end")
    assert "signal 6" in read_reports(folder)[0]["verdict"]["summary"]


def test_a_kill_by_the_memory_limit(folder):
    """In a virtual machine, since it needs control groups of its own."""
    job = shlex.join(map(str, [*STEPS, 0.2]))
    script = f"""
        mount -t cgroup2 none /sys/fs/cgroup && cd /sys/fs/cgroup
        echo +memory >cgroup.subtree_control && mkdir job && echo 200M >job/memory.max
        export PLANTS=/tmp ASAN_OPTIONS=detect_leaks=0
        sh -c 'echo $$ >job/cgroup.procs; exec {job}' & pid=$!
        sleep 5; {CLI} watch --pid $pid --output /tmp/reports &
        sleep 15; touch /tmp/leak; wait
        echo "pid $pid"; ls /tmp/reports | wc -l
        {PYTHON} -c 'import json, sys; print(json.dumps(json.load(sys.stdin)["findings"][0]))' \
          </tmp/reports/$(ls /tmp/reports)/report.json
    """
    output = run_in_guest(script, folder, timeout=900)
    print(output)
    pid, count, finding = re.search(r"pid (\d+)\s+(\d+)\s+(\{.*\})", output).groups()
    finding = json.loads(finding)
    assert count == "1" and "ran out of memory" in finding["summary"]
    assert (finding["kind"], finding["pids"], finding["function"]) == (
        "exit",
        [int(pid)],
        "fill_cache",
    )
