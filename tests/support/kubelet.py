"""A real kubelet, containerd and runc for the API server of support.kubernetes.

They change control groups and kernel settings, so they run in a guest. Its images are `python`,
`distroless` (the same without BusyBox) and `debian:stable-slim` (BusyBox and the C library).
"""

import hashlib
import io
import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

from support import kubernetes
from support.kubernetes import PROGRAMS, STATE
from support.machine import guest_command, install_busybox
from support.programs import PYTHON, wait_until

CONTAINERD = """version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/pause:1"
disable_apparmor = true
"""

KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"},
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "localStorageCapacityIsolation": False,
    "makeIPTablesUtilChains": False,
    "resolvConf": "",
}

# QEMU leads the guest's 10.0.2.2 to the sandbox's loopback.
BOOT = f"""set -e
export PATH=/usr/bin:/usr/sbin
ip addr add 10.0.2.15/24 dev eth0
ip link set eth0 up
ip route add default via 10.0.2.2
mount -t cgroup2 none /sys/fs/cgroup
for folder in /var/lib /var/log /run/containerd; do
  mkdir -p $folder
  mount -t tmpfs none $folder
done
cd {STATE}/node
containerd --config containerd.toml --log-level warn &
until [ -S /run/containerd/containerd.sock ]; do sleep 1; done
ctr --connect-timeout 300s --namespace k8s.io images import images.tar
{PROGRAMS}/kubelet --config kubelet.json --kubeconfig kubeconfig --hostname-override node
"""


def add_program(root, program):
    """With the libraries that it loads."""
    libraries = re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", program], text=True))
    for path in program, *libraries:
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path[1:])


def add_python(root):
    add_program(root, PYTHON)
    (encodings,) = Path("/usr/lib").glob("python3.*/encodings")
    library = root / encodings.parent.relative_to("/")
    (library / "encodings").mkdir(parents=True)
    for name in "os.py", *(f"encodings/{each}.py" for each in ("__init__", "aliases", "utf_8")):
        shutil.copy(encodings.parent / name, library / name)


def add_c_library(root):
    for name in "dl.so.2", "m.so.6", "pthread.so.0", "rt.so.1", "gcc_s.so.1":
        add_program(root, f"/lib/x86_64-linux-gnu/lib{name}")


IMAGES = {
    "pause:1": [install_busybox],
    "debian:stable-slim": [install_busybox, add_c_library],
    "python:1": [install_busybox, add_c_library, add_python],
    "distroless:1": [add_python],
}


def write_images(folder):
    """In the format of `docker save`."""
    files, manifest = {}, []
    for number, (name, steps) in enumerate(IMAGES.items()):
        root = folder / f"root{number}"
        (root / "tmp").mkdir(parents=True)
        for step in steps:
            step(root)
        layer = subprocess.check_output(["tar", "-C", root, "-c", "."])
        config = {
            "architecture": "amd64",
            "os": "linux",
            "config": {"Cmd": ["sleep", "86400"], "Env": ["PATH=/usr/bin:/bin", "LANG=C.UTF-8"]},
            "rootfs": {
                "type": "layers",
                "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"],
            },
        }
        files |= {f"{number}.tar": layer, f"{number}.json": json.dumps(config).encode()}
        manifest.append(
            {"Config": f"{number}.json", "RepoTags": [name], "Layers": [f"{number}.tar"]}
        )
    with tarfile.open(folder / "images.tar", "w") as archive:
        for name, data in (files | {"manifest.json": json.dumps(manifest).encode()}).items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


def start():
    """Runs until the sandbox ends. The guest's console is in STATE/node/log."""
    kubernetes.start_api()
    folder = STATE / "node"
    write_images(folder)
    (folder / "containerd.toml").write_text(CONTAINERD)
    (folder / "kubelet.json").write_text(json.dumps(KUBELET))
    config = (Path.home() / ".kube/config").read_text()
    (folder / "kubeconfig").write_text(
        config.replace(
            '"https://127.0.0.1:6443"', '"https://10.0.2.2:6443", "tls-server-name": "127.0.0.1"'
        )
    )
    # The API server calls the guest by its own address. QEMU needs the call to be from loopback.
    subprocess.run("ip route add local 10.0.2.15 dev lo src 127.0.0.1", shell=True, check=True)
    network = "user,model=virtio-net-pci,hostfwd=tcp:10.0.2.15:10250-:10250"
    with (folder / "log").open("w") as log:
        guest = subprocess.Popen(
            guest_command(BOOT, folder, network=network), stdin=subprocess.DEVNULL, stdout=log
        )

    def has_joined():
        assert guest.poll() is None, (folder / "log").read_text()[-5000:]
        return b"Successfully registered node" in (folder / "log").read_bytes()

    wait_until(has_joined, "the kubelet", 900)
