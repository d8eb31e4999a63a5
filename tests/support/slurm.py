"""A real Slurm, which runs until the sandbox ends. Each node has its own processes and name."""

import os
import subprocess
from pathlib import Path

from support.programs import as_user, wait_until

STATE = Path("/run/slurm-test")
NODES = ["node1", "node2", "node3"]
CONFIG = f"""
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={STATE}/munge/socket
StateSaveLocation={STATE}/state
SlurmdSpoolDir={STATE}/spool/%n
SlurmdPidFile={STATE}/%n.pid
SchedulerParameters=bf_interval=1,batch_sched_delay=0,sched_interval=1
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=node[1-3] NodeAddr=127.0.0.1,127.0.0.1,127.0.0.1 Port=[6821-6823] CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
"""

# Slurm resolves no name while it has one address, and must not see the machine's control groups.
START = f"""set -e
mkdir -p {STATE}/munge {STATE}/state {STATE}/spool
hostname localhost
ip addr add 127.0.0.2/8 dev lo
mount -t tmpfs tmpfs /sys/fs/cgroup
echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
cd {STATE}/munge
mungekey -c -k key
munged --force --key-file $PWD/key --socket $PWD/socket --pid-file $PWD/pid --log-file $PWD/log \
  --seed-file $PWD/seed
slurmctld
for node in {" ".join(NODES)}; do
  mkdir {STATE}/spool/$node
  unshare --pid --uts --fork --mount-proc sh -c "hostname $node; slurmd -N $node; sleep infinity" &
done </dev/null >/dev/null 2>&1
"""


def as_alice(*argv, env=None):
    return subprocess.check_output(argv, text=True, cwd="/", **as_user("alice", env)).strip()


def start(first_job=1):
    os.makedirs("/etc/slurm", exist_ok=True)
    Path("/etc/slurm/slurm.conf").write_text(f"{CONFIG}FirstJobId={first_job}\n")
    subprocess.run(["sh", "-c", START], check=True)
    wait_until(lambda: as_alice("sinfo", "-h", "-o", "%D %t") == "3 idle", "the nodes")


def submit(script, *options):
    """Returns the job's number."""
    return as_alice("sbatch", "--parsable", "-o", "/dev/null", "--wrap", script, *options)


def cancel_all():
    as_alice("scancel", "--user=alice")
    wait_until(lambda: not as_alice("squeue", "-h"), "the jobs to end")
