"""Builds for machines without a desktop."""

import subprocess
from pathlib import Path

from support.installed import recorded_processes, run
from support.programs import AGENT, PYTHON, SOURCE

GTK_MODULES = ("gtk", "gdk-3", "libadwaita")


def test_without_the_window_nothing_needs_gtk(folder, spawn):
    modules = folder / "pkgconfig"
    modules.mkdir()
    for place in run("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":"):
        for module in Path(place).glob("*.pc"):
            if not module.name.startswith(GTK_MODULES) and not (modules / module.name).exists():
                (modules / module.name).symlink_to(module)
    env = {"PKG_CONFIG_LIBDIR": str(modules)}
    build, prefix = folder / "build", folder / "prefix"
    options = ["-Dgui=false", "-Dtests=false", "-Dwerror=true", "-Doptimization=0", "-Ddebug=false"]

    run("meson", "setup", build, SOURCE, f"--prefix={prefix}", *options, env=env)
    run("meson", "install", "-C", build, env=env)

    program = prefix / "bin/stakeout-cli"
    assert list(program.parent.iterdir()) == [program]
    assert "libgtk" not in run("ldd", program)
    target = spawn(PYTHON, "-uc", "print()\nwhile True: pass", stdout=subprocess.PIPE)
    target.stdout.readline()
    report = run(program, "record", "--pid", target.pid, "--duration", 1, "--output", folder)
    assert [each["pid"] for each in recorded_processes(Path(report.strip()))] == [target.pid]


def test_the_agent_cross_compiles_for_aarch64_and_runs(folder):
    agent = folder / "stakeout-agent"
    run(
        *("aarch64-linux-gnu-gcc", "-O2", "-static", "-pthread", "-D_GNU_SOURCE"),
        *("-Wall", "-Werror", "-Wl,--fatal-warnings", "-I", SOURCE / "src", "-o", agent),
        *(path for path in (SOURCE / "src/agent").rglob("*.c") if path.parent.name != "starter"),
    )
    headers = run("readelf", "--file-header", "--program-headers", agent)
    assert "AArch64" in headers and "INTERP" not in headers
    assert run("qemu-aarch64", agent, "--version") == run(AGENT, "--version")
