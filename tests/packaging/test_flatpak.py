"""The real manifest and bundle, on a local runtime. The modules that would be downloaded are
swapped for installed copies."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import flatpak, polkit
from support.installed import (
    DEMO_SELECTED,
    RESULT_PAGE,
    clone,
    record_selection,
    recorded_processes,
    run,
)
from support.manual import example, shell
from support.programs import PY_SPY, PYTHON, as_user
from support.window import APP_ID, start_session
from support.window_jobs import select, start_script

HOME = Path("/run/home/bob")
REPORTS = HOME / "Documents/Stakeout"


def libraries_of(program):
    return re.findall(
        r"=> (/\S+)", subprocess.run(["ldd", program], capture_output=True, text=True).stdout
    )


def make_wheel(path):
    """The installed py-spy, laid out as in its wheel."""
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.write(PY_SPY, "py_spy-0.data/scripts/py-spy")
        wheel.writestr("py_spy-0.dist-info/licenses/LICENSE", "py-spy's licence")


def copy_libraries(tree):
    """Fill a folder with yajl, HDF5, and what they and py-spy load."""
    (tree / "lib/pkgconfig").mkdir(parents=True)
    for name, headers in (("yajl", "/usr/include/yajl"), ("hdf5", "/usr/include/hdf5/serial")):
        shutil.copytree(headers, tree / "include" / name)
        libdir = run("pkg-config", "--keep-system-libs", "--libs-only-L", name).strip()[2:]
        library = Path(libdir) / f"lib{name}.so"
        soname = re.search(r"SONAME +(\S+)", run("objdump", "-p", library))[1]
        shutil.copy(library, tree / "lib" / soname)
        (tree / "lib" / library.name).symlink_to(soname)
        (tree / f"lib/pkgconfig/{name}.pc").write_text(
            f"Name: {name}\nDescription: {name}\nVersion: {run('pkg-config', '--modversion', name)}"
            f"Cflags: -I/app/include/{name}\nLibs: -L/app/lib -Wl,-rpath-link,/app/lib -l{name}\n"
        )
        for needed in map(Path, libraries_of(library)):
            if not flatpak.has_library(needed.name):
                shutil.copy(needed, tree / "lib")
    for needed in libraries_of(PY_SPY.resolve()):
        if "/../lib/" in needed:
            shutil.copy(needed, tree / "lib")


def make_local(path):
    manifest = json.loads(path.read_text())
    py_spy, yajl, hdf5, app = manifest["modules"]
    assert (yajl["name"], hdf5["name"]) == ("yajl", "hdf5")

    make_wheel(path.parent / "py-spy.whl")
    wheel = {key: py_spy["sources"][0][key] for key in ("type", "archive-type", "strip-components")}
    py_spy["sources"] = [wheel | {"path": "py-spy.whl"}]
    copy_libraries(path.parent / "libraries")
    libraries = {
        "name": "libraries",
        "buildsystem": "simple",
        "build-commands": ["cp -a include lib /app"],
        "sources": [{"type": "dir", "path": "libraries"}],
    }
    manifest |= {
        "runtime": flatpak.PLATFORM,
        "sdk": flatpak.SDK,
        "runtime-version": flatpak.BRANCH,
        "modules": [py_spy, libraries, app],
    }
    path.write_text(json.dumps(manifest, indent=2))


@pytest.fixture(scope="module", autouse=True)
def installed():
    # Flatpak warns that it exports no magic MIME rules. The window still gets fatal warnings.
    os.environ.pop("G_DEBUG", None)
    flatpak.install_runtime(Path(os.environ["STAKEOUT_CACHE"]))
    polkit.start()
    start_session()
    checkout = clone("bob")
    make_local(checkout / f"flatpak/{APP_ID}.json")
    build, install, demo = example("docs/installing.md", "build-aux/build-flatpak").splitlines()
    assert demo == f"flatpak run {APP_ID} --demo"
    # Nobody answers its question here, and the stand-in runtime has no remote to look in.
    shell(f"{build}\n{install} --noninteractive --no-deps", user="bob", cwd=checkout)
    shutil.rmtree(checkout)
    PY_SPY.unlink()

    run("mkdir", "-p", HOME / ".config", REPORTS.parent, user="bob")
    (HOME / ".config/user-dirs.dirs").write_text('XDG_DOCUMENTS_DIR="$HOME/Documents"\n')
    settings = HOME / f".var/app/{APP_ID}/config/glib-2.0/settings"
    run("mkdir", "-p", settings, user="bob")
    (settings / "keyfile").write_text("[io/github/stakeout/Stakeout]\nduration=3\n")
    shutil.chown(settings / "keyfile", "bob")
    helper = subprocess.Popen("/usr/libexec/flatpak-session-helper", **as_user("bob"))
    run("gdbus", "wait", "--session", "--timeout", 60, "org.freedesktop.Flatpak")
    yield
    helper.terminate()


@pytest.fixture(autouse=True)
def no_old_reports():
    shutil.rmtree(REPORTS, ignore_errors=True)


@contextlib.contextmanager
def open_window(desktop, *args, permissions=()):
    # The test reads the window through the bus that also serves accessibility.
    accessibility = [
        "--no-a11y-bus",
        "--filesystem=/run/session-bus",
        f"--env=AT_SPI_BUS_ADDRESS={os.environ['AT_SPI_BUS_ADDRESS']}",
    ]
    program = ["flatpak", "run", *accessibility, *permissions, APP_ID]
    env = {"XDG_CONFIG_HOME": str(HOME / ".config"), "XDG_DATA_HOME": str(HOME / ".local/share")}
    window = desktop.open(*args, user="bob", env=env, program=program, cwd=HOME)
    yield window
    # By key: Flatpak's bus proxy can end before it has passed on the reply to a quit action.
    window.key("ctrl+q")
    window.process.wait(60)


def in_sandbox(*argv):
    return run("flatpak", "run", f"--command={argv[0]}", APP_ID, *argv[1:], user="bob", cwd=HOME)


@pytest.mark.parametrize("owner", ["bob", None], ids=["directly", "through-pkexec"])
def test_the_window_records_a_host_process(desktop, spawn, folder, owner):
    target = start_script(spawn, folder, "crunch.py", user=owner)
    polkit.take_requests()

    with open_window(desktop) as window:
        select(window, "crunch.py")
        report = record_selection(window, REPORTS, authenticate=owner is None)

    assert [each["pid"] for each in recorded_processes(report)] == [target.pid]
    assert report.owner() == "bob"
    assert len(polkit.take_requests()) == (owner is None)


def test_the_demo_runs_on_the_host(desktop):
    with open_window(desktop, "--demo") as window:
        window.wait_for(DEMO_SELECTED)
        assert len(recorded_processes(record_selection(window, REPORTS))) == 4


def test_without_host_access_it_says_so_and_opens_reports(desktop):
    busy = "for _ in range(20000): sum(range(1000))"
    output = in_sandbox("stakeout-cli", "record", "--output", REPORTS, "--", PYTHON, "-c", busy)
    confined = ["--no-talk-name=org.freedesktop.Flatpak"]

    with open_window(desktop, permissions=confined) as window:
        window.wait_for("flatpak override")
    with open_window(desktop, output.splitlines()[-1], permissions=confined) as window:
        window.wait_for(RESULT_PAGE)


def test_the_bundle_holds_the_licences_and_translations():
    files = in_sandbox("find", "/app/share", "-type", "f").splitlines()
    assert "/app/share/licenses/py-spy/LICENSE" in files
    assert "/app/share/locale/de/LC_MESSAGES/stakeout.mo" in files


def test_the_command_line_and_taking_host_access_away(spawn, folder):
    start_script(spawn, folder, "crunch.py", user="bob")
    listing = example("docs/installing.md", "flatpak run --command")
    assert "crunch.py" in shell(listing, user="bob", cwd=HOME)
    shell(example("docs/installing.md", "flatpak override"), user="bob", cwd=HOME)
    try:
        assert "outside its sandbox" in shell(f"! {listing.strip()} 2>&1", user="bob", cwd=HOME)
    finally:
        run("flatpak", "override", "--user", "--reset", APP_ID, user="bob")
