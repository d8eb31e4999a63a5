"""Includes only point down the layers, and form no cycle."""

import re
from graphlib import TopologicalSorter

from support.programs import SOURCE

SRC = SOURCE / "src"
# Lowest first. The layers of one step may not include each other.
STEPS = [
    "base",
    "process",
    "host",
    "model",
    "formats",
    "samplers",
    "analysis",
    "export",
    "store",
    "record",
    "ui cli",
]
HEIGHT = {layer: height for height, step in enumerate(STEPS) for layer in step.split()}
PROTOCOL = "agent/protocol.h"
PROBE_CONTRACTS = {"probe/contract.h", "probe/trace-format.h"}
STATIC = {"agent", "probe"}

INCLUDES = [
    (path.relative_to(SRC), quote == '"', name)
    for path in sorted(SRC.rglob("*.[ch]"))
    for quote, name in re.findall(r'^\s*#\s*include\s*([<"])(.+?)[>"]', path.read_text(), re.M)
]
# A name without a folder is a file beside the one that includes it.
OWN = [
    (path, name if "/" in name else str(path.with_name(name)))
    for path, quoted, name in INCLUDES
    if quoted and name != "config.h"
]


def files_that_include(pattern):
    return {path for path, _, name in INCLUDES if re.match(pattern, name)}


def layer_of(name):
    return str(name).split("/")[0]


def test_every_folder_has_a_place_in_the_order():
    assert {path.name for path in SRC.iterdir() if path.is_dir()} == {*HEIGHT, *STATIC}


def test_includes_are_written_from_src():
    assert [(path, name) for path, name in OWN if layer_of(name) not in {*HEIGHT, *STATIC}] == []
    assert [(path, name) for path, _, name in INCLUDES if ".." in name] == []
    assert [(p, name) for p, quoted, name in INCLUDES if not quoted and (SRC / name).exists()] == []


def test_includes_point_down():
    upward = [
        (path, name)
        for path, name in OWN
        if layer_of(path) in HEIGHT
        and layer_of(name) in HEIGHT
        and layer_of(name) != layer_of(path)
        and HEIGHT[layer_of(name)] >= HEIGHT[layer_of(path)]
    ]
    assert upward == []


def test_no_files_include_each_other():
    """A source file and its header count as one."""
    graph = TopologicalSorter()
    for path, name in OWN:
        user, used = (re.sub(r"\.[ch]$", "", str(file)) for file in (path, name))
        if user != used:
            graph.add(user, used)
    graph.prepare()  # raises CycleError, which names the files
    assert graph.get_ready()


def test_py_spy_is_named_only_where_it_is_run():
    """In identifiers, that is. Messages and comments name it for people."""
    allowed = ("samplers/py-spy/", "agent/programs/", "ui/dialogs/preferences.c")
    not_code = r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"'
    found = {
        (str(path.relative_to(SRC)), word)
        for path in SRC.rglob("*.[ch]")
        if not str(path.relative_to(SRC)).startswith(allowed)
        for word in re.findall(r"\w+", re.sub(not_code, "", path.read_text(), flags=re.S))
        if re.search("py_?spy", word, re.I)
    }
    assert found == set()


def test_the_static_programs_share_only_their_contracts():
    crossing = {
        (layer_of(path), name)
        for path, name in OWN
        if layer_of(path) != layer_of(name) and STATIC & {layer_of(path), layer_of(name)}
    }
    assert {each for each in crossing if each[1] not in PROBE_CONTRACTS} == {
        ("host", PROTOCOL),
        ("record", "agent/starter/contract.h"),
        ("probe", "agent/fds.h"),
    }


def test_the_static_programs_do_without_glib():
    assert not STATIC & set(map(layer_of, files_that_include(r"glib|gio/|json-glib")))


def test_only_the_window_includes_gtk():
    assert set(map(layer_of, files_that_include(r"g[tds]k|adwaita"))) == {"ui"}


def test_one_file_includes_yajl():
    assert len(files_that_include("yajl")) == 1
