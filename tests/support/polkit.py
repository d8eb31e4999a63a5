"""A real system bus and polkitd: bob is allowed, carol is refused, and alice is asked."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

from support.programs import AGENT, SOURCE

ACTION = "io.github.stakeout.Stakeout.agent"
PASSWORD = "test-password"
LOG = Path("/run/polkit-test.log")
RULES = f"""
polkit.addAdminRule(function () {{ return ["unix-user:alice"]; }});
polkit.addRule(function (action, subject) {{
  polkit.spawn(["/bin/sh", "-c", 'echo "$0" >>{LOG}', action.id]);
  if (subject.user == "bob") return polkit.Result.YES;
  if (subject.user == "carol") return polkit.Result.NO;
}});
"""


@functools.cache
def start():
    """Both run until the sandbox ends. The policy names the agent in the build folder."""
    policy = (SOURCE / "data/io.github.stakeout.Stakeout.policy.in").read_text()
    Path("/usr/share/polkit-1/actions/io.github.stakeout.Stakeout.policy").write_text(
        policy.replace("@LIBEXECDIR@", str(AGENT.parent))
    )
    Path("/etc/polkit-1/rules.d/00-test.rules").write_text(RULES)
    LOG.touch()
    shutil.chown(LOG, "polkitd")
    subprocess.run("chpasswd", input=f"alice:{PASSWORD}", text=True, check=True)

    os.makedirs("/run/dbus", exist_ok=True)
    subprocess.run(["dbus-daemon", "--system", "--fork", "--nopidfile"], check=True)
    daemon = subprocess.Popen(
        ["/usr/lib/polkit-1/polkitd", "--no-debug"],
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    )
    subprocess.run(
        ["gdbus", "wait", "--system", "--timeout", "60", "org.freedesktop.PolicyKit1"], check=True
    )
    return daemon


def take_requests():
    """The actions that polkit was asked about since the last call."""
    actions = LOG.read_text().split()
    LOG.write_text("")
    return actions
