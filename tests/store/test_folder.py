"""Opening report folders: whole, incomplete, damaged, large and from other versions."""

import gzip
import json
import os
import re
import shutil

import jsonschema
import pytest
from support.folders import (
    ALL_REDUCE,
    SCHEMA,
    add_process,
    analyze,
    dump,
    fingerprint,
    make_job,
    put,
)
from support.programs import SOURCE, cli

# One recording of the demo by each release, never to be changed.
RELEASES = SOURCE / "tests/store/releases"
PROMISED = {"id", "host", "pid", "rank", "status", "error", "total", "svg"}


@pytest.fixture
def job(folder):
    return make_job(folder / "py-spy-report-train.py-1700000000")


def totals(report):
    return [process["total"] for process in report["processes"]]


def test_schema_is_valid():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)


def test_answer_and_figures(job):
    report = analyze(job)
    assert (report["unit"], report["total"], report["title"]) == ("samples", 4000, "train.py")
    finding = report["findings"][0]
    assert (finding["kind"], finding["function"]) == ("straggler", "augment")
    assert (finding["pids"], finding["ids"], finding["ranks"]) == ([99960], ["node1/99960"], [2])
    augment = next(f for f in report["functions"] if f["name"] == "augment")
    assert (augment["self"], augment["total"], augment["line"]) == (360, 360, 41)
    assert [f["self"] for f in report["functions"]] == [2000, 1040, 600, 360, 0, 0, 0]
    assert report["working_total"] == 2000
    assert report["stacks"][0]["frames"][-1].startswith("all_reduce (torch/")
    threads = report["processes"][0]["threads"]
    assert [(t["name"], t["cpu_seconds"]) for t in threads] == [
        ("MainThread", 2.5),
        (None, 0.01),
        ("pool_0", 0),
    ]
    assert set(report["about"]) - {"purpose", "dump"} <= set(report)


def test_workers_follow_their_rank(folder):
    processes = analyze(make_job(folder, ranks=2, workers=2))["processes"]
    assert [p["pid"] for p in processes] == [100000, 99992, 99996, 99980, 99972, 99976]
    assert processes[4]["label"] == "Worker of rank 1 (pid 99972)"


def test_opening_changes_nothing_and_survives_a_move(job):
    put(job / "report.json", {"made_by": "another tool"})
    before = fingerprint(job)
    report = analyze(job)
    cli("convert", job, "--to", "html")
    assert fingerprint(job) == before
    moved = job.rename(job.parent / "moved: elsewhere")
    assert analyze(moved / "report.json") == analyze(moved.as_uri()) == report


def test_report_json_alone_says_what_is_missing(job, folder):
    put(folder / "report.json", analyze(job))
    assert "whole report folder" in cli("analyze", folder / "report.json", expect=1).stderr


def test_only_raw(job):
    shutil.rmtree(job / "facts")
    report = analyze(job)
    assert (report["title"], report["total"]) == ("train.py", 4000)
    assert report["findings"][0]["pids"] == [99960]
    assert {p["rank"] for p in report["processes"]} == {None}


def test_only_dumps(folder):
    for pid in range(10, 14):
        stack = "main;read_shard" if pid == 13 else f"main;{ALL_REDUCE}"
        put(folder / f"dump/pid-{pid}.json", dump(pid, stack))
    report = analyze(folder)
    assert report["total"] == 0
    assert [(s["threads"], s["odd"]) for s in report["dump"]["stacks"]] == [(1, True), (3, False)]
    for path in (folder, folder / "dump"):
        text = cli("analyze", path).stdout
        assert text.index("    read_shard (train.py:1)") < text.index("    all_reduce (torch/")


def test_failed_process_and_lost_host_are_named(job):
    put(job / "facts/pid-7.json", {"outcome": "permission-denied"})
    hosts = [{"name": "node1"}, {"name": "node2", "error": "The connection was lost."}]
    put(job / "facts/recording.json", {"kind": "record", "hosts": hosts})
    report = analyze(job)
    failed = report["processes"][-1]
    assert (failed["status"], failed["total"], failed["svg"]) == ("permission-denied", 0, None)
    text = cli("analyze", job).stdout
    assert failed["error"] in text
    assert "node2" in text and "node2" in report["caveats"][0]
    missing = "1 host is missing, and the cause may be there: node2."
    assert missing in text and missing in cli("convert", job, "--to", "html").stdout


def test_equal_pids_on_two_hosts(folder):
    report = analyze(make_job(folder, ranks_per_host=2))
    assert [p["id"] for p in report["processes"]][::2] == [
        "gpu-node-000/100000",
        "gpu-node-001/100000",
    ]
    assert report["findings"][0]["ids"] == ["gpu-node-001/100000"]
    assert report["recording"]["hosts"][1]["clock_offset"] == -0.25


@pytest.mark.parametrize("content", [b"", b"\x1f\x8b\x08", b"[" * 100_000, b'{"pid": ', b"\0" * 99])
def test_a_damaged_file_spoils_nothing_else(job, content):
    paths = ["raw/pid-100000.speedscope.json.gz", "facts/pid-99980.json", "dump/pid-99940.json"]
    for path in paths:
        put(job / path, content)
    report = analyze(job, expect=3)
    assert report["partial"]
    assert all(any(path in problem for problem in report["problems"]) for path in paths)
    statuses = {p["pid"]: (p["status"], p["total"]) for p in report["processes"]}
    assert statuses.pop(100000) == ("unreadable", 0)
    assert set(statuses.values()) == {("ok", 1000)}


def test_a_missing_record_is_noticed(job):
    put(job / "facts/pid-7.json", {"samples": 300})
    assert "Process 7 " in analyze(job, expect=3)["problems"][0]


@pytest.mark.parametrize(
    "path, content",
    [
        ("a/b/c/d/e/f/g/h/i/j/rank2.txt", b"main;work 5\n"),
        (".old/run/rank2.txt", b"main;work 5\n"),
        (".rank2.txt", b"main;work 5\n"),
        ("rank12.txt", b""),
        ("rank2.txt", b"\0" * 99),
        ("node2.tar.xz", b"\xfd7zXZ\0"),
    ],
)
def test_skipping_what_may_hold_samples_is_partial(folder, path, content):
    put(folder / "rank1.txt", b"main;work 7\n")
    for harmless in ("notes.txt", ".gitignore", ".cache/state", ".git/objects/pack/a.zip"):
        put(folder / harmless, b"nothing to see")
    assert not analyze(folder)["partial"]
    put(folder / path, content)
    report = analyze(folder, expect=3)
    assert (report["partial"], report["total"]) == (True, 7)
    assert path[:4] in report["problems"][0]


@pytest.mark.parametrize("name", ["copy of pid-7.txt", ".host/pid-7.txt"])
def test_a_misnamed_record_is_partial(job, name):
    put(job / "raw/notes.txt", b"nothing to see")
    assert not analyze(job)["partial"]
    put(job / "raw" / name, b"main;work 5\n")
    assert analyze(job, expect=3)["total"] == 4000


def test_unread_samples_within_a_file_are_partial(folder):
    events = [{"ph": "X", "name": "work", "ts": 0, "dur": 5}]
    put(folder / "trace", {"traceEvents": events, "samples": []})
    assert not analyze(folder / "trace")["partial"]
    put(folder / "trace", {"traceEvents": events, "samples": [{"ts": 1, "sf": 1}]})
    assert "“samples”" in analyze(folder / "trace", expect=3)["problems"][0]

    lanes = [dict(unit=unit, samples=[[0]], weights=[1]) for unit in ("seconds", "none")]
    put(folder / "lanes", {"profiles": lanes, "shared": {"frames": [{"name": "work"}]}})
    assert analyze(folder / "lanes", expect=3)["total"] == 1


def test_perf_events_of_different_kinds_are_not_added(folder):
    events = ["cpu_core/cycles/P", "cpu_atom/cycles/P", "page-faults", "cpu_core/cycles/P"]
    sample = "python 7/7 {}.000: 1 {}:\n\t1f work+0x1 (/bin/python)\n\n"
    (folder / "perf").write_text("".join(sample.format(*each) for each in enumerate(events, 1)))
    report = analyze(folder / "perf", expect=3)
    assert report["total"] == 3 and "page-faults" in report["problems"][0]


def test_the_picture_stands_in_for_a_damaged_record(job):
    record = job / "raw/pid-100000.speedscope.json.gz"
    cli("convert", job, "--rank", 0, "--to", "svg", "--output", job / "raw/pid-100000.svg")
    assert totals(analyze(job)) == [1000] * 4
    assert len(analyze(job / "raw")["files"]) == 4
    record.write_bytes(record.read_bytes()[:-200])
    assert totals(analyze(job, expect=3)) == [1000] * 4


def test_unpacked_records_and_facts_saved_on_windows(job):
    before = analyze(job)
    for record in (job / "raw").iterdir():
        record.with_suffix("").write_bytes(gzip.decompress(record.read_bytes()))
        record.unlink()
    for facts in (job / "facts").iterdir():
        text = json.dumps(json.loads(facts.read_text()), indent=2)
        facts.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert analyze(job) == before


def test_facts_of_the_wrong_type(job):
    wrong = {"rank": "x", "ppid": 1e99, "role": 3, "threads": [1, {"tid": []}], "command": {}}
    put(job / "facts/pid-100000.json", wrong | {"seconds": -5, "runtime": 1})
    put(job / "facts/pid-99980.json", {"role": "worker", "ppid": 99980})
    put(job / "facts/recording.json", {"kind": "", "hosts": [7, {}], "started": "no", "options": 1})
    report = analyze(job)
    assert totals(report) == [1000] * 4
    assert "facts/pid-100000.json”, the value of “role”" in report["problems"][0]


def test_links_out_of_the_folder_are_not_followed(job, folder):
    add_process(folder / "outside", 5, {"outside_function": 9})
    record = "raw/pid-5.speedscope.json.gz"
    (job / record).symlink_to(folder / "outside" / record)
    (job / "raw/host").symlink_to(folder / "outside/raw")
    (job / "dump").symlink_to(folder / "outside/facts")
    os.mkfifo(job / "raw/pid-6.svg")
    report = analyze(job, expect=3)
    assert (report["total"], len(report["problems"])) == (4000, 4)

    shutil.rmtree(job / "facts")
    put(folder / "outside/facts/recording.json", {"name": "outside"})
    (job / "facts").symlink_to(folder / "outside/facts")
    assert analyze(job, expect=3)["title"] == "train.py"


def test_a_newer_version_opens_as_far_as_it_is_understood(job):
    put(job / "facts/recording.json", {"version": 2, "later": {"member": 1}})
    report = analyze(job, expect=3)
    assert report["total"] == 4000 and "format version 2" in report["problems"][0]
    for path in job.glob("*/pid-*"):
        path.unlink()
    assert "format version 2" in cli("analyze", job, expect=1).stderr


@pytest.mark.parametrize("release", sorted(os.listdir(RELEASES)))
def test_folders_of_earlier_releases_open(release):
    (kept,) = (RELEASES / release).iterdir()
    written = json.loads((kept / "report.json").read_text())
    report = analyze(kept)
    assert report["problems"] == []
    assert report["total"] == written["total"] > 0
    assert written["recording"].items() <= report["recording"].items()
    for now, then in zip(report["processes"], written["processes"], strict=True):
        assert all(now[key] == then[key] for key in PROMISED | {"command", "runtime", "samples"})
    assert report["findings"][0]["ranks"] == written["findings"][0]["ranks"]


def test_size_for_8_ranks(folder):
    make_job(folder, ranks=8, workers=4, variety=100)
    assert len(cli("analyze", "--json", folder).stdout.encode()) < 100_000
    assert all(p["functions"] and p["threads"] for p in analyze(folder)["processes"])


def test_size_for_1024_ranks(folder):
    make_job(folder, ranks=1024, slow=777, ranks_per_host=8, variety=5)
    text = cli("analyze", "--json", folder).stdout
    assert len(text.encode()) < 1_000_000
    report = json.loads(text)
    assert [p["rank"] for p in report["processes"] if set(p) >= PROMISED] == list(range(1024))
    assert report["processes"][777]["functions"][0]["name"] == "augment"
    group = report["groups"][0]
    assert (group["ranks"], group["outliers"][0]) == ("0-1023", report["processes"][777]["id"])


def test_names_stay_text(folder):
    name = '<script>x</script>|*"\x1b[2J\n`'
    add_process(folder, 1, {f"main;{name}@/srv/{name}.py:3": 500}, name=name, command=[name])
    assert any(f["name"] == name for f in analyze(folder)["functions"])
    text = cli("analyze", folder, "--all-processes").stdout
    assert "\x1b" not in text and '<script>x</script>|*"\\x1b[2J\\n`' in text
    html = cli("convert", folder, "--to", "html").stdout
    assert "&lt;script&gt;x" in html and not re.search("<script>x|\x1b", html)


def test_reports_of_different_rates_add_up_as_time(folder):
    add_process(folder / "fast", 10, {"often": 100})
    add_process(folder / "slow", 20, {"seldom": 20}, rate=10)
    report = analyze(folder / "fast", folder / "slow")
    own = {function["name"]: function["self"] for function in report["functions"]}
    assert (report["unit"], round(own["often"], 6), round(own["seldom"], 6)) == ("seconds", 1, 2)


@pytest.mark.parametrize("order", [("slow", "fast"), ("fast", "slow")])
def test_each_report_of_a_set_is_judged_by_its_own_samples(folder, order):
    add_process(folder / "fast", 10, {"often": 500}, command=["python", "a.py"])
    add_process(folder / "slow", 20, {"seldom": 10}, command=["python", "b.py"], rate=1)
    findings = analyze(*(folder / name for name in order))["findings"]
    assert [each["pids"] for each in findings if each["kind"] == "hot"] == [[10]]
