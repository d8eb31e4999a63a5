"""One small profile in every format, saved in the ways that people save files."""

import gzip
import json
import marshal
import subprocess

import h5py
import pytest
from support import spell
from support.figures import analyze, row_of, table
from support.locales import speaking
from support.programs import CLI, cli, cli_json


def ticks(report):
    return table(report, 100 if report["unit"] == "seconds" else 1)


def analyze_bytes(folder, data, *options, **kwargs):
    (folder / "profile.dat").write_bytes(data)
    return analyze(folder / "profile.dat", *options, **kwargs)


def refusal(folder, data):
    (folder / "profile.dat").write_bytes(data)
    return cli("analyze", folder / "profile.dat", expect=1).stderr


def saved_again(write):
    data = write(spell.SMALL)
    yield "as written", data
    yield "gzip", gzip.compress(data)
    yield "joined gzip", gzip.compress(data[:99]) + gzip.compress(data[99:])
    if write in spell.BINARY:
        return
    if write in spell.JSON:
        data = json.dumps(json.loads(data), indent="\t", sort_keys=True).encode() + b"\n"
        yield "indented and sorted", data
    yield "CRLF", data.replace(b"\n", b"\r\n")
    yield "CR", data.replace(b"\n", b"\r")
    yield "BOM", b"\xef\xbb\xbf" + data
    yield "UTF-16", data.decode().replace("\n", "\r\n").encode("utf-16")
    yield "UTF-16 BE", ("\ufeff" + data.decode()).encode("utf-16-be")
    yield "blank lines", b"\n" + data.replace(b"\n", b" \n\n")
    yield "no final newline", data.rstrip()
    yield "title", b"Slow job, Tuesday\n\n" + data


@pytest.mark.parametrize("write", spell.ALL)
def test_gives_the_same_figures_however_it_is_saved(folder, write):
    for variant, data in saved_again(write):
        assert ticks(analyze_bytes(folder, data)) == spell.SMALL_TABLE, variant


@pytest.mark.parametrize("write", spell.ALL)
def test_standard_input(write):
    command = [CLI, "analyze", "--json", "-"]
    output = subprocess.run(command, input=write(spell.SMALL), capture_output=True, check=True)
    assert ticks(json.loads(output.stdout)) == spell.SMALL_TABLE


@pytest.mark.parametrize("write", spell.ALL)
def test_deep_recursion(folder, write):
    report = analyze_bytes(folder, write([(1, (spell.MAIN,) * 10_000 + (spell.STEP,))] * 2))
    assert ticks(report) == {"step": (2, 2), "main": (0, 2)}


@pytest.mark.parametrize("write", spell.ALL)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cut_off_file_is_not_taken_for_whole(folder, write, pack):
    data = pack(write(spell.SMALL))
    (folder / "cut").write_bytes(data.rstrip()[:-7])
    result = cli("analyze", folder / "cut", expect=None)
    assert result.returncode in (1, 3)
    assert str(folder / "cut") in result.stderr


def test_zeros_left_by_a_crash(folder):
    (folder / "holed").write_bytes(b"a;b 1\n" + bytes(50) + b"b 2\na;c 1\n")
    assert "line 2: This line holds zero bytes" in cli("analyze", folder / "holed", expect=3).stderr


def test_size_limits(folder):
    with open(folder / "huge", "wb") as file:
        file.write(b"a;b 1\n")
        file.truncate(9_000_000_000)
    assert "limit of 8.0" in cli("analyze", folder / "huge", expect=1).stderr

    padding = gzip.compress((b"#" * 99_999 + b"\n") * 100)
    assert "limit of 8.0" in refusal(folder, gzip.compress(b"a;b 1\n") + padding * 2000)


def test_samply_symbols(folder):
    profile = json.loads(spell.firefox([(1, (spell.MAIN,))]))
    profile["libs"] = [{"debugName": "libc.so.6", "path": "/lib/libc.so.6"}]
    profile["threads"][0] |= {
        "stringArray": ["0x10", "0x20"],
        "frameTable": {"func": [0, 1], "address": [16, 32]},
        "funcTable": {"name": [0, 1], "resource": [0, 0]},
        "resourceTable": {"lib": [0]},
    }
    library = {"debug_name": "libc.so.6", "symbol_table": [{"symbol": 1}]}
    symbols = {"string_table": ["?", "read"], "data": [library | {"known_addresses": [[32, 0]]}]}
    path, sidecar = folder / "x.json.gz", folder / "x.json.syms.json"
    path.write_bytes(gzip.compress(json.dumps(profile).encode()))

    assert ticks(analyze(path)) == {"0x20": (1, 1), "0x10": (0, 1)}
    sidecar.write_text(json.dumps(symbols))
    assert ticks(analyze(path)) == {"read": (1, 1), "0x10": (0, 1)}
    sidecar.write_text(json.dumps(symbols)[:-5])
    assert "symbols are unreadable" in cli("analyze", path).stderr


def test_namesakes_in_one_file_count_once(folder):
    outer, inner = ("a.py", 1, "__init__"), ("a.py", 9, "__init__")
    stats = {outer: (1, 1, 1.0, 3.0, {}), inner: (1, 1, 2.0, 2.0, {outer: (1, 1, 2.0, 2.0)})}
    assert table(analyze_bytes(folder, marshal.dumps(stats))) == {"__init__": (3, 3)}


def test_a_call_graph_with_countless_paths(folder):
    layers = [[("a.py", 1, f"f{depth}_{i}") for i in range(4)] for depth in range(40)]
    stats = {}
    for depth, layer in enumerate(layers):
        total = 40.0 - depth
        callers = dict.fromkeys(layers[depth - 1] if depth else [], (1, 1, 0.25, total / 4))
        stats |= dict.fromkeys(layer, (4, 4, 1.0, total, callers))
    assert analyze_bytes(folder, marshal.dumps(stats))["total"] == pytest.approx(160)


@pytest.mark.parametrize("schema", [2, 3])
@pytest.mark.parametrize("compression", ["gzip", "lzf"])
def test_compressed_hdf5(folder, schema, compression):
    data = spell.scope_columns(spell.SMALL * 100, schema, compression=compression, shuffle=True)
    report = analyze_bytes(folder, data)
    assert table(report) == spell.SMALL_TABLE
    assert row_of(report, "load")["calls"] == 1
    assert [process["rank"] for process in report["processes"]] == [0, 1]


def test_aggregated_hdf5(folder):
    def fill(file):
        file.attrs["scope_profiler_schema"] = 2
        file["region_table/names"] = [b"main", b"solve"]
        index = file.create_group("rank_region_index")
        index["region_ids"], index["ranks"], index["aggregate_counts"] = [0, 1], [0, 0], [1, 7]
        index["aggregate_totals"] = [5 * 10**9, 3 * 10**9]
        index["aggregate_exclusives"] = [2 * 10**9, 3 * 10**9]

    report = analyze_bytes(folder, spell.hdf5(fill))
    assert table(report) == {"main": (2, 5), "solve": (3, 3)}
    assert row_of(report, "solve")["calls"] == 7


def test_hdf5_leads_to_no_other_file(folder):
    (folder / "other.h5").write_bytes(spell.scope_groups(spell.SMALL))
    (folder / "times").write_bytes(bytes(8))

    def link(file):
        file["rank0"] = h5py.ExternalLink(str(folder / "other.h5"), "rank0")

    def store_outside(file):
        for name in "start_times", "end_times":
            outside = [(str(folder / "times"), 0, 8)]
            file.create_dataset(f"rank0/regions/a/{name}", (1,), "i8", external=outside)

    assert "no regions" in refusal(folder, spell.hdf5(link))
    assert "other files" in refusal(folder, spell.hdf5(store_outside))


def test_perf_data_without_perf(folder):
    (folder / "perf.data").write_bytes(b"PERFILE2" + bytes(200))
    result = cli("analyze", folder / "perf.data", env={"PATH": str(folder)}, expect=1)
    assert "perf script" in result.stderr
    assert "perf could not read it" in cli("analyze", folder / "perf.data", expect=1).stderr


def test_output_is_the_same_in_every_locale(folder):
    (folder / "in").write_bytes(spell.viztracer(spell.SMALL))
    german = speaking("de_DE")
    for output in "svg", "collapsed", "speedscope":
        command = "convert", folder / "in", "--to", output
        (folder / "out").write_text(cli(*command, env=german).stdout)
        assert (folder / "out").read_text() == cli(*command).stdout
        assert ticks(cli_json("analyze", folder / "out", env=german)) == spell.SMALL_TABLE
