"""A host with BusyBox and no C library: the copied agent is static, so it starts."""

import os

from support.machine import install_busybox
from support.programs import cli
from support.targets import start_python, write_script


def test_the_agent_is_copied_and_lists(spawn, folder):
    root = folder / "root"
    install_busybox(root)
    for name in ("proc", "dev", "home"):
        (root / name).mkdir()
    assert not list(root.rglob("libc*"))
    enter = f"mount --rbind /proc {root}/proc && mount --rbind /dev {root}/dev"
    enter += f" && exec chroot {root} /bin/env -i PATH=/bin HOME=/home sh"
    write_script(folder / "ssh", f"exec unshare --mount sh -c '{enter}'")
    target = start_python(spawn)

    env = {"PATH": f"{folder}:{os.environ['PATH']}"}
    assert str(target.pid) in cli("list", "--host", "ssh:tiny", env=env).stdout
    assert list(root.glob("home/.cache/stakeout/*/stakeout-agent"))
