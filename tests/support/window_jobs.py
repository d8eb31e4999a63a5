"""Settings, jobs and rows for tests of the window's list and recordings."""

import json
import shutil
import subprocess

from support.programs import PYTHON, wait_until

WORKLOAD = """\
import ctypes, sys, time

# Under Yama a sibling may attach only by invitation: PR_SET_PTRACER, to anyone.
ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)

def crunch_numbers():
    sum(range(20000))
    time.sleep(0.02)

print("ready", flush=True)
while True:
    crunch_numbers()
"""


def settings_file(desktop, user=None):
    return desktop.home / f"config-{user}/glib-2.0/settings/keyfile"


def configure(desktop, user=None, **keys):
    """Write the settings for the next start, and return the folder where its reports go."""
    reports = desktop.home / "reports"
    keys.setdefault("reports_folder", str(reports))
    lines = [f"{key.replace('_', '-')}={json.dumps(value)}" for key, value in keys.items()]
    path = settings_file(desktop, user)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["[io/github/stakeout/Stakeout]", *lines, ""]))
    if user is not None:
        for part in [path, *path.parents[:3]]:
            shutil.chown(part, user)
    return reports


def start_script(spawn, folder, name, *args, **kwargs):
    script = folder / name
    script.write_text(WORKLOAD)
    child = spawn(PYTHON, script, *args, cwd=folder, stdout=subprocess.PIPE, **kwargs)
    assert child.stdout.readline() == b"ready\n"
    return child


def start_ranks(spawn, folder, count, name="train.py", port=29500, **kwargs):
    job = {"WORLD_SIZE": str(count), "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}
    return [
        start_script(spawn, folder, name, env=job | {"RANK": str(rank)}, **kwargs)
        for rank in range(count)
    ]


def select(window, text):
    """Find a row by searching, and leave the focus on it."""
    window.wait_for(text, "label")
    window.key("slash")
    window.type(text)
    window.key("Return")


def wait_for_report(parent, timeout=60):
    """The one report folder in `parent`, and its report.json."""
    (path,) = wait_until(
        lambda: list(parent.glob("py-spy-report-*/report.json")), "the report", timeout
    )
    return path.parent, json.loads(path.read_text())
