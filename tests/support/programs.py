"""Where things are inside the sandbox, and how to run them."""

import json
import os
import pwd
import subprocess
import time
from pathlib import Path

SOURCE = Path("/run/src")
BUILD = Path("/run/build")
SHARED = Path("/run/shared")
APP = BUILD / "src/stakeout"
CLI = BUILD / "src/stakeout-cli"
AGENT = BUILD / "src/stakeout-agent"
PROBE = BUILD / "src/stakeout-probe"
PY_SPY = Path("/usr/local/bin/py-spy")
PYTHON = "/usr/bin/python3"


def conda_python(version):
    """One of the interpreters that build-aux/check installs."""
    return conda_program(f"python-{version}", "python")


def conda_program(environment, name):
    return Path(
        os.environ.get("STAKEOUT_PYTHONS", "/var/cache/stakeout-0"), environment, "bin", name
    )


def as_user(user, env=None):
    """Keyword arguments that make subprocess run a program as a test user; None is root."""
    if user is None:
        return {"env": os.environ | (env or {})}
    entry = pwd.getpwnam(user)
    own = {"HOME": entry.pw_dir, "USER": user, "XDG_RUNTIME_DIR": f"/run/user/{user}"}
    return {
        "user": entry.pw_uid,
        "group": entry.pw_gid,
        "extra_groups": [],
        "env": os.environ | own | (env or {}),
    }


def cli(*args, user=None, env=None, expect=0, timeout=120, **kwargs):
    """Run stakeout-cli and check its exit status, unless `expect` is None."""
    if "input" not in kwargs:
        kwargs.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(
        [CLI, *map(str, args)],
        capture_output=True,
        text=True,
        timeout=timeout,
        **as_user(user, env),
        **kwargs,
    )
    assert "Sanitizer" not in result.stderr and "runtime error" not in result.stderr, result.stderr
    assert expect is None or result.returncode == expect, (result.returncode, result.stderr)
    return result


def cli_json(*args, **kwargs):
    return json.loads(cli(*args, "--json", **kwargs).stdout)


def record(*args, output, **kwargs):
    """Run `stakeout-cli record` and return the report folder."""
    return Path(cli("record", "--output", output, *args, **kwargs).stdout.splitlines()[-1])


def cpu_seconds(pid):
    """Of all its threads, without its children. It can be read until the process is reaped."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def wait_until(condition, what, timeout=60):
    """Return the first true result of condition()."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.05)
    return result


def only_py_spy(path):
    """The options that have a stand-in for py-spy do all the sampling."""
    return "--sampler", "py-spy", "--py-spy", path
