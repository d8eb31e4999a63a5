"""Debian's kernel under emulation, for settings that this machine's kernel must keep.

The guest reaches at most the sandbox's loopback. It sees the sandbox's files, and its changes stay
in its memory.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

INIT = """#!/bin/sh
set -e
for module in /modules/*; do insmod "$module"; done
mkdir /host /changes /guest
mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 host /host
mount -t tmpfs changes /changes
mkdir /changes/upper /changes/work
[ ! -d /above ] || cp -a /above/. /changes/upper
mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work guest /guest
mount -t proc proc /guest/proc
mount -t sysfs sys /guest/sys
mount -t devtmpfs dev /guest/dev
mkdir /guest/dev/pts /guest/dev/shm
mount -t devpts pts /guest/dev/pts
mount -t tmpfs -o mode=1777 tmp /guest/tmp
ip link set lo up
hostname guest
# A program that joins a mount namespace finds itself in that namespace's topmost root.
cd /guest
mount --move . /
status=0
chroot . /bin/sh -c "$(cat /script)" || status=$?
echo "guest status $status"
poweroff -f
"""


MACHINES = {
    "x86_64": ("ttyS0", []),
    "aarch64": ("ttyAMA0", ["-machine", "virt", "-cpu", "cortex-a72"]),
}


def guest_system(machine="x86_64"):
    """Where build-aux/check has unpacked the kernel and a static BusyBox."""
    return Path(os.environ["STAKEOUT_GUEST"] + ("" if machine == "x86_64" else f"-{machine}"))


def install_busybox(root, machine="x86_64"):
    (root / "bin").mkdir(parents=True)
    (busybox,) = guest_system(machine).glob("**/bin/busybox")
    shutil.copy(busybox, root / "bin")
    for applet in subprocess.check_output(
        [f"qemu-{machine}", busybox, "--list"], text=True
    ).split():
        if applet != "busybox":
            (root / "bin" / applet).symlink_to("busybox")


def with_dependencies(names, machine):
    """The files of these modules, each after those that it needs. Some are built in."""
    files = {path.stem.replace("-", "_"): path for path in guest_system(machine).rglob("*.ko")}

    def visit(name):
        needed = re.search(rb"\0depends=([\w,-]*)", files[name].read_bytes())[1].decode()
        for other in filter(None, needed.replace("-", "_").split(",")):
            yield from visit(other)
        yield files[name]

    return list(dict.fromkeys(path for name in names if name in files for path in visit(name)))


def guest_command(script, folder, machine="x86_64", network="none"):
    """The command line of a guest whose root runs shell code. `network` is for QEMU's -nic.

    Files in `folder`/initrd/above take the place of the sandbox's.
    """
    root = folder / "initrd"
    install_busybox(root, machine)
    (root / "modules").mkdir()
    modules = ["virtio_pci", "virtio_net", "9pnet_virtio", "9p", "overlay", "unix_diag"]
    for number, path in enumerate(with_dependencies(modules, machine)):
        shutil.copy(path, root / f"modules/{number:02}.ko")
    (root / "script").write_text(script)
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)
    pack = f"find . | qemu-{machine} bin/busybox cpio -o -H newc >../initrd.cpio"
    subprocess.run(pack, shell=True, cwd=root, check=True)

    console, options = MACHINES[machine]
    (kernel,) = guest_system(machine).glob("boot/vmlinuz-*")
    share = "local,path=/,mount_tag=host,security_model=passthrough,readonly=on,multidevs=remap"
    return [
        *(f"qemu-system-{machine}", *options, "-accel", "tcg", "-smp", "2", "-m", "3G"),
        *("-nic", network, "-nographic", "-no-reboot", "-virtfs", share, "-kernel", kernel),
        *("-initrd", folder / "initrd.cpio", "-append", f"console={console} quiet panic=-1"),
    ]


def run_in_guest(script, folder, timeout, machine="x86_64"):
    """Run shell code as the guest's root. It must succeed. Returns what it printed."""
    output = subprocess.run(
        guest_command(script, folder, machine),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        timeout=timeout,
    ).stdout.decode(errors="replace")
    assert "guest status 0" in output, output
    return output
