"""What `meson install` gives, checked after it has been moved away from its prefix."""

import configparser
import json
import re
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.installed import recorded_processes, run
from support.programs import BUILD, PYTHON, SOURCE
from support.window import APP_ID

BUSY = "import time\nend = time.process_time() + 0.5\nwhile time.process_time() < end: pass"


def introspect(name):
    return json.loads((BUILD / f"meson-info/{name}.json").read_text())


def option(name):
    return next(each["value"] for each in introspect("intro-buildoptions") if each["name"] == name)


def as_installed(path, prefix):
    """Where the file that should be at `path` has been moved to."""
    return prefix / Path(path).relative_to(option("prefix"))


@pytest.fixture(scope="module")
def prefix():
    # Meson remembers where the tree and the build were, and the sandbox hides /tmp.
    places = introspect("meson-info")["directories"]
    for was, now in ((Path(places["source"]), SOURCE), (Path(places["build"]), BUILD)):
        if not was.exists():
            was.parent.mkdir(parents=True, exist_ok=True)
            was.symlink_to(now)

    with tempfile.TemporaryDirectory() as root:
        Path(root).chmod(0o755)
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", f"{root}/stage")
        moved = Path(f"{root}/stage{option('prefix')}").rename(f"{root}/moved prefix")
        # With a destdir, Meson leaves these to the package manager.
        run("glib-compile-schemas", moved / "share/glib-2.0/schemas")
        run("update-mime-database", moved / "share/mime")
        yield moved


def read_group(path, group):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(path.read_text())
    return parser[group]


@pytest.fixture(scope="module")
def desktop_entry(prefix):
    return read_group(prefix / f"share/applications/{APP_ID}.desktop", "Desktop Entry")


def test_the_desktop_file_is_valid(prefix):
    assert run("desktop-file-validate", prefix / f"share/applications/{APP_ID}.desktop") == ""


def test_the_metainfo_is_valid(prefix):
    path = prefix / f"share/metainfo/{APP_ID}.metainfo.xml"
    run("appstreamcli", "validate", "--no-net", path)


def test_no_invented_address_is_shown(prefix):
    shown = [*prefix.glob("share/**/*"), *SOURCE.glob("debian/*"), *SOURCE.glob("docs/*.md")]
    invented = re.compile(rb"\.example\b|example\.(com|org|net)")
    assert [path for path in shown if path.is_file() and invented.search(path.read_bytes())] == []


def test_every_place_gives_one_version(prefix):
    metainfo = ElementTree.parse(prefix / f"share/metainfo/{APP_ID}.metainfo.xml")
    assert {
        metainfo.find("releases/release").get("version"),
        re.match(r"stakeout \((.+?)\)", (SOURCE / "debian/changelog").read_text())[1],
        run(prefix / "bin/stakeout", "--version").split()[-1],
    } == {introspect("intro-projectinfo")["version"]}


def test_the_launchers_name_the_program_and_its_icons(prefix, desktop_entry):
    service = read_group(prefix / f"share/dbus-1/services/{APP_ID}.service", "D-BUS Service")
    for command in (desktop_entry["Exec"], service["Exec"]):
        assert as_installed(command.split('"')[1], prefix).is_file()
    icons = prefix / "share/icons/hicolor"
    assert (icons / f"scalable/apps/{desktop_entry['Icon']}.svg").is_file()
    assert (icons / f"symbolic/apps/{desktop_entry['Icon']}-symbolic.svg").is_file()


def test_the_policy_always_asks_for_an_administrator(prefix):
    (action,) = ElementTree.parse(prefix / f"share/polkit-1/actions/{APP_ID}.policy").iter("action")
    assert [rule.text for rule in action.find("defaults")] == ["auth_admin"] * 3
    assert as_installed(action.find("annotate").text, prefix) == prefix / "libexec/stakeout-agent"


def test_the_helpers_have_no_elf_interpreter(prefix):
    helpers = list((prefix / "libexec").iterdir())
    assert {prefix / "libexec/stakeout-agent", prefix / "libexec/stakeout-probe"} <= set(helpers)
    for helper in helpers:
        assert "INTERP" not in run("readelf", "--program-headers", helper)


def test_the_file_manager_offers_stakeout_for_profiles_only(prefix, desktop_entry, folder):
    profiles = "a.speedscope.json a.speedscope.json.gz a.pt.trace.json a.pt.trace.json.gz a.pstats "
    profiles += "a.prof a.folded perf.data callgrind.out.12"

    def content_type(name):
        (folder / name).write_text("x\n")
        info = run(
            *("gio", "info", "-a", "standard::content-type", folder / name),
            env={"XDG_DATA_DIRS": f"{prefix}/share:/usr/share"},
        )
        return info.split()[-1]

    offered = set(desktop_entry["MimeType"].rstrip(";").split(";"))
    assert set(map(content_type, profiles.split())) == offered
    assert not offered & set(map(content_type, ["a.json", "a.json.gz", "a.svg", "a.txt"]))


def test_it_records_from_where_it_was_moved_to(prefix, folder):
    command = [prefix / "bin/stakeout-cli", "record", "--output", folder, "--", PYTHON, "-c", BUSY]
    report = Path(run(*command, user="alice").splitlines()[-1])
    assert len(recorded_processes(report)) == 1


def test_started_by_the_bus_it_opens_what_the_file_manager_sends(prefix, desktop, folder):
    profile = folder / "a.folded"
    profile.write_text("main (app.py:1);crunch (app.py:7) 12\n")
    script = f"""
        "{prefix}/bin/stakeout" --gapplication-service &
        gdbus wait --session {APP_ID} && gapplication launch {APP_ID} {profile} && wait $!
    """
    desktop.open(program=["sh", "-c", script]).wait_for("crunch")
