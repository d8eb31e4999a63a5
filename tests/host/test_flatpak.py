"""The way out of a Flatpak, with a stand-in flatpak-spawn. tests/packaging has the real one."""

import subprocess

from support.programs import AGENT, CLI
from support.targets import write_script

# A root of its own, in a mount namespace of its own, since a file in / marks the sandbox.
ENTER = """set -e
mount -t tmpfs root "$0" && cd "$0"
for each in bin dev etc lib lib64 proc run usr; do
  [ ! -e /$each ] || { mkdir $each && mount --rbind /$each $each; }
done
touch .flatpak-info
cp -r ../tools .
PATH=/tools:$PATH exec chroot . "$@"
"""


def run_sandboxed(folder, flatpak_spawn, *args):
    write_script(folder / "tools/flatpak-spawn", flatpak_spawn)
    (folder / "root").mkdir()
    command = ["unshare", "--mount", "sh", "-c", ENTER, folder / "root", CLI, *args]
    return subprocess.run(command, capture_output=True, text=True)


def test_agent_is_started_on_the_host(folder):
    leave = f'case "$*" in "--host "*" -- {AGENT}"*) shift 3; exec "$@";; esac'
    result = run_sandboxed(folder, leave, "list")
    assert result.returncode == 0 and "pytest" in result.stdout, result.stderr


def test_lost_host_access_is_an_error_and_not_an_empty_list(folder):
    result = run_sandboxed(folder, "echo Portal call failed >&2; exit 1", "list")
    assert result.returncode == 1 and not result.stdout
    assert "flatpak override" in result.stderr and "Portal call failed" in result.stderr
