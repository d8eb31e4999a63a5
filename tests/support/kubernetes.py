"""A real etcd, API server and kubectl, which run until the sandbox ends.

start() adds a stand-in for the kubelet; support.kubelet has the real one.

Root is the cluster's administrator. alice may list, enter and debug the pods of the namespace `ml`,
and bob may only list and enter them. The images are `python`, `distroless` (the same without a
shell) and `debian:stable-slim`; all are made of this machine's /usr.
"""

import functools
import json
import os
import pwd
import subprocess
from pathlib import Path

from support.programs import PYTHON, SOURCE, wait_until

STATE = Path("/run/kubernetes-test")
PROGRAMS = Path(os.environ.get("STAKEOUT_KUBERNETES", "/var/cache/stakeout-0/kubernetes"), "bin")

START_API = f"""set -e
mkdir {STATE}
cd {STATE}
openssl req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=test \
  -addext subjectAltName=IP:127.0.0.1 2>/dev/null
printf 'admin,admin,0,system:masters\nalice,alice,1\nbob,bob,2\n' >tokens
ln -s {PROGRAMS}/kubectl /usr/local/bin
etcd --data-dir etcd --listen-client-urls http://127.0.0.1:2379 \
  --advertise-client-urls http://127.0.0.1:2379 --listen-peer-urls http://127.0.0.1:2380 \
  >etcd.log 2>&1 &
{PROGRAMS}/kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 \
  --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
  --service-cluster-ip-range 10.0.0.0/24 --tls-cert-file tls.crt --tls-private-key-file tls.key \
  --service-account-issuer test --service-account-key-file tls.key \
  --service-account-signing-key-file tls.key --token-auth-file tokens --authorization-mode RBAC \
  --disable-admission-plugins ServiceAccount --kubelet-preferred-address-types InternalIP \
  --feature-gates TranslateStreamCloseWebsocketRequests=$1 >apiserver.log 2>&1 &
"""

PREPARE_NODE = f"""set -e
cd {STATE}
mkdir -p images/distroless upper work
ln -s /usr images/python
ln -s /usr images/debian:stable-slim
mount -t overlay -o lowerdir=/usr,upperdir=upper,workdir=work overlay images/distroless
rm images/distroless/bin/sh images/distroless/bin/dash images/distroless/bin/bash
umount --recursive /sys/fs/cgroup
mount -t tmpfs tmpfs /sys/fs/cgroup
"""

NODE = {
    "apiVersion": "v1",
    "kind": "Node",
    "metadata": {"name": "node"},
    "status": {
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
    },
}


def kubectl(*args, **kwargs):
    return subprocess.check_output(["kubectl", "-n", "ml", *args], text=True, **kwargs)


def write_config(home, token):
    cluster = {"server": "https://127.0.0.1:6443", "certificate-authority": f"{STATE}/tls.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": token, "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": token}}],
        "current-context": "test",
    }
    Path(home, ".kube").mkdir()
    Path(home, ".kube").chmod(0o777)
    Path(home, ".kube/config").write_text(json.dumps(config))


def allow(name, verbs, resources, *users):
    kubectl("create", "role", name, f"--verb={verbs}", f"--resource={resources}")
    kubectl("create", "rolebinding", name, f"--role={name}", *(f"--user={u}" for u in users))


def start_api(spdy=True):
    """Without `spdy`, the server passes kubectl's WebSocket on to the kubelet."""
    subprocess.run(["sh", "-c", START_API, "sh", str(spdy)], check=True, stdin=subprocess.DEVNULL)
    write_config(os.environ["HOME"], "admin")
    for user in "alice", "bob":
        write_config(pwd.getpwnam(user).pw_dir, user)
    ready = ["kubectl", "get", "--raw", "/readyz"]
    wait_until(lambda: subprocess.run(ready, capture_output=True).returncode == 0, "the API", 180)

    kubectl("create", "namespace", "ml")
    allow("look", "get,list", "pods", "alice", "bob")
    allow("enter", "get,create", "pods/exec", "alice", "bob")
    allow("debug", "patch", "pods/ephemeralcontainers", "alice")


@functools.cache
def start():
    start_api(spdy=False)
    subprocess.run(["sh", "-c", PREPARE_NODE], check=True)
    kubectl("create", "-f", "-", input=json.dumps(NODE))
    subprocess.Popen([PYTHON, SOURCE / "tests/host/workloads/kubelet.py", STATE])


def container(name, *command, image="python", env=None, **security):
    return {
        "name": name,
        "image": image,
        "command": list(map(str, command)),
        "env": [{"name": key, "value": str(value)} for key, value in (env or {}).items()],
        "securityContext": security,
    }


def get_pod(name):
    return json.loads(kubectl("get", "pod", name, "-o", "json"))


def run_pod(name, app, *containers, folders=(), timeout=60):
    """Returns when its containers run. Each sees `folders` under the same paths."""
    volumes = {f"folder{number}": str(path) for number, path in enumerate(folders)}
    mounts = [{"name": key, "mountPath": path} for key, path in volumes.items()]
    spec = {
        "nodeName": "node",
        "hostNetwork": True,
        "containers": [each | {"volumeMounts": mounts} for each in containers],
        "volumes": [{"name": key, "hostPath": {"path": path}} for key, path in volumes.items()],
    }
    metadata = {"name": name, "labels": {"app": app}}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
    kubectl("create", "-f", "-", input=json.dumps(pod))

    def states():
        statuses = get_pod(name)["status"].get("containerStatuses", [])
        return [state for each in statuses for state in each["state"]]

    wait_until(lambda: states() == ["running"] * len(containers), f"the pod {name}", timeout)


def delete_pods():
    kubectl("delete", "pods", "--all", "--force", stderr=subprocess.DEVNULL)
    wait_until(lambda: not list(STATE.glob("containers/*")), "the containers to end")
