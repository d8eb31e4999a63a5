"""The real manifest and bundle, on a local runtime. The modules that would be downloaded are
swapped for installed copies."""

import contextlib
import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest
from support import flatpak, polkit, remote
from support.installed import (
    DEMO_SELECTED,
    RESULT_PAGE,
    clone,
    record_selection,
    recorded_processes,
    run,
)
from support.manual import example, shell
from support.programs import PY_SPY, PYTHON, as_user, wait_until
from support.targets import ASLEEP, running, start_python, write_script
from support.wheel import libraries_of, list_own_libraries, make_wheel
from support.window import APP_ID, start_session
from support.window_jobs import select, start_script

HOME = Path("/run/home/bob")
REPORTS = HOME / "Documents/Stakeout"


def copy_libraries(tree):
    """Fill a folder with the libraries, protoc-c, and what they and py-spy load."""
    (tree / "lib/pkgconfig").mkdir(parents=True)
    (tree / "bin").mkdir()
    shutil.copy("/usr/bin/protoc-c", tree / "bin")
    for needed in map(Path, libraries_of(Path("/usr/bin/protoc-c"))):
        if not flatpak.has_library(needed.name):
            shutil.copy(needed, tree / "lib")
    for name in "yajl", "hdf5", "liblzf", "libprotobuf-c":
        headers = {"hdf5": "hdf5/serial", "libprotobuf-c": "protobuf-c"}.get(name, name)
        included = name.replace("libprotobuf", "protobuf")
        shutil.copytree(Path("/usr/include", headers), tree / "include" / included)
        stem = name.removeprefix("lib")
        libdir = run("pkg-config", "--keep-system-libs", "--libs-only-L", name).strip()[2:]
        library = Path(libdir) / f"lib{stem}.so"
        soname = re.search(r"SONAME +(\S+)", run("objdump", "-p", library))[1]
        shutil.copy(library, tree / "lib" / soname)
        (tree / "lib" / library.name).symlink_to(soname)
        (tree / f"lib/pkgconfig/{name}.pc").write_text(
            f"Name: {name}\nDescription: {name}\nVersion: {run('pkg-config', '--modversion', name)}"
            f"Cflags: -I/app/include/{included} -I/app/include\n"
            f"Libs: -L/app/lib -Wl,-rpath-link,/app/lib -l{stem}\n"
        )
        for needed in map(Path, libraries_of(library)):
            if not flatpak.has_library(needed.name):
                shutil.copy(needed, tree / "lib")
    for needed in list_own_libraries():
        shutil.copy(needed, tree / "lib")


def make_local(path):
    manifest = json.loads(path.read_text())
    py_spy, *replaced, app = manifest["modules"]
    assert [m["name"] for m in replaced] == ["yajl", "hdf5", "liblzf", "protobuf", "protobuf-c"]

    make_wheel(path.parent / "py-spy.whl")
    wheel = {key: py_spy["sources"][0][key] for key in ("type", "archive-type", "strip-components")}
    py_spy["sources"] = [wheel | {"path": "py-spy.whl"}]
    copy_libraries(path.parent / "libraries")
    libraries = {
        "name": "libraries",
        "buildsystem": "simple",
        "build-commands": ["cp -a bin include lib /app"],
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
        window.wait_for("in range(n_pixels)")


def test_without_host_access_it_says_so_and_opens_reports(desktop):
    busy = "for _ in range(20000): sum(range(1000))"
    output = in_sandbox("stakeout-cli", "record", "--output", REPORTS, "--", PYTHON, "-c", busy)
    confined = ["--no-talk-name=org.freedesktop.Flatpak"]

    with open_window(desktop, permissions=confined) as window:
        window.wait_for("flatpak override")
    with open_window(desktop, output.splitlines()[-1], permissions=confined) as window:
        window.wait_for(RESULT_PAGE)


def test_source_is_read_from_the_host_and_doubted_once_it_changes(project):
    script = project / "sum.py"
    script.write_text("def add_up():\n    sum(range(100_000_000))  # the slow line\nadd_up()\n")
    output = in_sandbox("stakeout-cli", "record", "--output", REPORTS, "--", PYTHON, script)

    def page():
        in_sandbox(
            "stakeout-cli",
            "convert",
            output.splitlines()[-1],
            "--to",
            "html",
            "-o",
            REPORTS / "a.html",
        )
        return (REPORTS / "a.html").read_text()

    assert "the slow line" in page()
    script.touch()
    assert "the slow line" not in page()


def test_the_probe_runs_on_the_host_for_a_recording_and_a_watch(spawn, folder):
    pid = start_script(spawn, folder, "crunch.py", user="bob").pid
    output = in_sandbox("stakeout-cli", "record", "-p", pid, "--duration", 1, "--output", REPORTS)
    (process,) = recorded_processes(Path(output.splitlines()[-1]))
    assert process["sampler"] == "probe"

    crash = "import os, time; time.sleep(3); os.abort()"
    command = cli_command("watch", "--output", REPORTS / "watch", "--", PYTHON, "-c", crash)
    assert subprocess.run(command, cwd=HOME, **as_user("bob")).returncode == 128 + signal.SIGABRT
    (report,) = REPORTS.glob("watch/*/report.json")
    assert "signal 6" in json.loads(report.read_text())["verdict"]["summary"]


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


def cli_command(*args):
    return ["flatpak", "run", "--command=stakeout-cli", APP_ID, *map(str, args)]


def refusal(*args, cwd):
    result = subprocess.run(
        cli_command(*args), capture_output=True, text=True, cwd=cwd, **as_user("bob")
    )
    assert result.returncode == 1 and "would be lost" in result.stderr, result.stderr
    return result.stderr


@pytest.fixture
def project():
    """A folder of bob's that the sandbox does not see."""
    path = HOME / "my: project"
    run("mkdir", path, user="bob")
    yield path
    shutil.rmtree(path)
    run("flatpak", "override", "--user", "--reset", APP_ID, user="bob")


@pytest.mark.parametrize("output", [".", "new/deeper", "/tmp/out", "/var/tmp/out"])
def test_a_folder_that_is_not_shared_is_refused_with_a_remedy_that_works(project, output):
    place = (project / output).resolve()
    code = f"open('{project}/ran', 'w'); sum(range(50_000_000))"
    args = "record", "--output", output, "--", PYTHON, "-c", code
    errors = refusal(*args, cwd=project)
    assert f"“{place}”" in errors and not (project / "ran").exists()

    shell(errors.rpartition("this one: ")[2], user="bob", cwd=HOME)
    report = Path(run(*cli_command(*args), user="bob", cwd=project).splitlines()[-1])
    assert report.parent == place and (report / "report.md").exists()


def test_dump_and_convert_write_only_where_files_last(project, spawn):
    pid = start_python(spawn, user="bob").pid
    refusal("dump", "--pid", pid, "--output", project, cwd=HOME)
    run("mkdir", "-p", REPORTS, user="bob")
    (REPORTS / "a.folded").write_text("main;work 10\n")
    convert = "convert", REPORTS / "a.folded", "--to", "svg", "--output"
    refusal(*convert, "a.svg", cwd=project)
    refusal(*convert, f"{project}/", cwd=HOME)

    run(*cli_command(*convert, "../Documents/Stakeout/a.svg"), user="bob", cwd=project)
    assert "work" in (REPORTS / "a.svg").read_text()


SHOW_SURROUNDINGS = """import json, os, sys
sum(range(50_000_000))
print(json.dumps([sys.prefix, os.getcwd(), dict(os.environ)]))"""


def surroundings_of_a_command(env, cwd):
    args = "record", "--output", REPORTS, "--", "python3", "-c", SHOW_SURROUNDINGS
    output = run(*cli_command(*args), user="bob", env=env, cwd=cwd)
    return json.loads(output.splitlines()[0])


@pytest.fixture
def activated():
    venv = HOME / "venv"
    run(PYTHON, "-m", "venv", "--without-pip", venv, user="bob")
    return {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:/usr/bin", "CUDA_VISIBLE_DEVICES": "3"}


def test_a_command_has_the_environment_and_folder_of_the_caller(project, activated):
    env = activated | {"PYTHONPATH": "/opt/a", "LD_LIBRARY_PATH": "/opt/b", "NOT_TEXT": "\udcff"}
    prefix, folder, variables = surroundings_of_a_command(env, project)
    assert (prefix, folder) == (env["VIRTUAL_ENV"], str(project))
    assert variables == as_user("bob", env)["env"]

    os.makedirs("/usr/src/unshareable")
    assert surroundings_of_a_command({}, "/usr/src/unshareable")[1] == "/usr/src/unshareable"


def test_a_flatpak_that_does_not_keep_the_environment(project, activated):
    """As before 1.15.6."""
    forget = 'flatpak-spawn --host --directory=/ sh -c "rm /run/user/bob/.flatpak/*/run-environ"'
    args = "record", "--output", REPORTS, "--", "python3", "-c", SHOW_SURROUNDINGS
    output = run(
        *(
            "flatpak",
            "run",
            "--command=sh",
            APP_ID,
            "-c",
            f'{forget}; stakeout-cli "$@"',
            "-",
            *args,
        ),
        user="bob",
        env=activated,
        cwd=project,
    )
    prefix, folder, variables = json.loads(output.splitlines()[0])
    assert (prefix, folder) == (activated["VIRTUAL_ENV"], str(project))
    assert variables["CUDA_VISIBLE_DEVICES"] == "3"
    assert not [each for each in variables.values() if "/app/" in each or APP_ID in each]


@pytest.mark.parametrize(
    ("host", "tool", "variable"),
    [
        ("k8s:ml/app=train", "kubectl", "KUBECONFIG"),
        ("slurm:7", "squeue", "SLURM_CONF"),
        ("ssh:node1", "ssh", "SSH_AUTH_SOCK"),
    ],
)
def test_a_clusters_tool_has_the_settings_of_the_caller(project, folder, host, tool, variable):
    write_script(folder / tool, f'cat "${variable}" >&2; exit 1')
    (project / "mine").write_text("my own cluster")
    env = {"PATH": f"{folder}:/usr/bin", variable: "mine"}
    command = cli_command("list", "--host", host)
    result = subprocess.run(command, capture_output=True, cwd=project, **as_user("bob", env))
    assert b"my own cluster" in result.stderr


def test_a_tool_that_the_host_lacks(folder):
    for name in "flatpak", "bwrap", "xdg-dbus-proxy":
        (folder / name).symlink_to(shutil.which(name))
    command = cli_command("list", "--host", "k8s:ml/app=train")
    result = subprocess.run(
        command, capture_output=True, text=True, cwd=HOME, **as_user("bob", {"PATH": str(folder)})
    )
    assert "“kubectl” is not installed" in result.stderr


@pytest.fixture(scope="module")
def host():
    """Bob logs in there as alice."""
    node = remote.Host("node1")
    key = shutil.copy(remote.KEYS / "id", HOME / "id")
    shutil.chown(key, "bob")
    run("mkdir", "-p", HOME / ".ssh", user="bob")
    (HOME / ".ssh/config").write_text(f"User alice\nIdentityFile {key}\n")
    yield node
    node.close()


@pytest.mark.parametrize("cut", [False, True], ids=["plain", "cutting-the-bus"])
def test_ctrl_c_keeps_the_samples_of_another_host(host, spawn, cut):
    """Before Flatpak 1.16, the signal also ends the sandbox's bus proxy."""
    ours, theirs = os.openpty()
    spawn(*host.command(PYTHON, "-c", ASLEEP), stdout=subprocess.PIPE).stdout.readline()
    args = "--host", host.address, "--match", "nap", "--duration", 0, "--output", REPORTS
    process = spawn(
        *(
            "sh",
            "-mc",
            'trap : INT; "$@"; exec sleep 600 2>&-',
            "sh",
            *cli_command("record", *args),
        ),
        user="bob",
        cwd=HOME,
        stdin=theirs,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    assert any("Recording 1 process" in line for line in process.stderr)
    time.sleep(1)
    if cut:
        for pid in running("xdg-dbus-proxy"):
            os.kill(pid, signal.SIGINT)
    os.write(ours, b"\x03")

    (report,) = wait_until(lambda: list(REPORTS.glob("*/report.json")), "the report", 30)
    assert len(recorded_processes(report.parent)) == 1
    wait_until(lambda: not running("ssh") + running("stakeout-cli"), "the end")
    os.close(ours)
    os.close(theirs)
