import gzip
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from support.probed import wait_for_sleep
from support.programs import PYTHON, SOURCE, cli, only_py_spy, record, wait_until
from support.reports import (
    OpenRecording,
    find_job,
    function_names,
    read_facts,
    read_recording,
    read_report,
)

WORKLOADS = SOURCE / "tests/record/workloads"


def recorded_pids(report):
    return {process["pid"] for process in read_report(report)["processes"]}


@pytest.mark.parametrize("record_format", ["speedscope", "svg"])
def test_counts_are_those_of_py_spy(start, stand_in, folder, record_format):
    child = start("spin.py")
    py_spy = stand_in(
        f"""output=$(printf '%s\\n' "$@" | grep -o '/proc/self/fd/[0-9]*')
        trap : INT
        exec 9>&1
        "$real" "$@" --duration 1 | tee {folder}/log
        cat "$output" > {folder}/copy
        exit"""
    )
    report = record(
        *("--pid", child.pid, "--duration", 0, "--format", record_format, *only_py_spy(py_spy)),
        output=folder,
    )

    samples = int(re.search(r"Samples: (\d+)", (folder / "log").read_text())[1])
    summary = read_report(report)
    assert samples > 0
    assert summary["total"] == summary["processes"][0]["total"] == samples
    assert read_facts(report, child.pid)["samples"] == samples
    raw = report / f"raw/pid-{child.pid}"
    if record_format == "svg":
        kept = raw.with_suffix(".svg").read_bytes()
    else:
        kept = gzip.decompress(raw.with_suffix(".speedscope.json.gz").read_bytes())
    # The heading of an SVG is py-spy's command line, which is masked like any other.
    heading = re.compile(rb'<text id="title".*?</text>')
    assert heading.sub(b"", kept) == heading.sub(b"", (folder / "copy").read_bytes())


def test_venv_as_a_user(start, folder):
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    child = start("spin.py", "--token=sesame", python=folder / "venv/bin/python", user="alice")
    result = cli("record", "--match", "spin.py", "--duration", 0.7, user="alice", cwd=folder)

    report = Path(result.stdout.splitlines()[-1])
    assert re.fullmatch(r"py-spy-report-spin.*-\d{10}", report.name) and report.parent == folder
    assert {"first", "work"} <= function_names(report)
    facts = read_facts(report, child.pid)
    assert (facts["mode"], facts["rate"], facts["role"]) == ("wall", 100, "main")
    assert facts["seconds"] >= 0.7
    assert facts["runtime"]["kind"] == "virtualenv"
    assert [thread["tid"] for thread in facts["threads"]] == [child.pid]
    assert 0 < facts["threads"][0]["cpu_seconds"] < facts["seconds"]
    for name in (f"pid-{child.pid}.start.json", f"pid-{child.pid}.json"):
        assert json.loads((report / "dump" / name).read_text())[0]["pid"] == child.pid
    assert not any(b"sesame" in path.read_bytes() for path in report.rglob("*.*"))


def test_gunicorn(spawn, folder):
    (folder / "web.py").write_text("from wsgiref.simple_server import demo_app as app\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        master = spawn(
            *("gunicorn", "--preload", "--workers", 2, "--bind", f"fd://{listener.fileno()}"),
            "web:app",
            cwd=folder,
            pass_fds=[listener.fileno()],
        )

    def whole_job():
        job = find_job(master.pid)
        return job if job and len(job["processes"]) == 3 else None

    job = wait_until(whole_job, "gunicorn's workers")
    assert job["kind"] == "gunicorn"
    assert [process["role"] for process in job["processes"]] == ["launcher", "worker", "worker"]
    report = record("--job", master.pid, "--duration", 0.5, output=folder)
    assert recorded_pids(report) == {process["pid"] for process in job["processes"][1:]}


def test_pool_without_its_helper(start, folder):
    main = start("pool.py", "spawn", 600)
    processes = find_job(main.pid)["processes"]
    report = record("--job", processes[1]["pid"], "--duration", 0.5, output=folder)
    assert recorded_pids(report) == {p["pid"] for p in processes if p["role"] != "helper"}
    assert "nap" in function_names(report)


def test_parent_that_is_not_python_stands_for_its_child(spawn, folder):
    parent = spawn("sh", "-c", f"{PYTHON} {WORKLOADS}/spin.py; :", stdout=subprocess.PIPE)
    parent.stdout.readline()
    assert "work" in function_names(record("--pid", parent.pid, "--duration", 0.5, output=folder))


def test_many_threads_lower_the_rate_and_are_never_paused(start, stand_in, folder):
    child = start("threads.py", 160, stdin=subprocess.PIPE)
    py_spy = stand_in(f'echo "$@" > {folder}/arguments', counts=True)
    report = record("--pid", child.pid, "--duration", 0, *only_py_spy(py_spy), output=folder)
    assert read_facts(report, child.pid)["rate"] <= 5
    assert "--nonblocking" in (folder / "arguments").read_text().split()


def test_duration_is_wall_time_when_py_spy_lags(start, folder):
    child = start("threads.py", 40, stdin=subprocess.PIPE)
    report = record(
        "--pid", child.pid, "--duration", 1, "--rate", 5000, "--sampler", "py-spy", output=folder
    )
    assert 0 < read_report(report)["total"] < 41 * 5000 / 2


def test_only_waiting_in_cpu_mode(start, folder):
    child = start("import time; print(flush=True); time.sleep(600)")
    wait_for_sleep(child.pid)
    result = cli("record", "--pid", child.pid, "--duration", 0.5, "--mode", "cpu", "-o", folder)
    assert "only waited" in result.stderr
    summary = read_report(Path(result.stdout.strip()))
    assert (summary["total"], summary["functions"]) == (0, [])


def test_native_frames(start, stand_in, folder):
    options = "--duration", 0, "--native", "--py-spy", stand_in(counts=True)
    report = record("--pid", start("spin.py").pid, *options, output=folder)
    assert any("libc" in function["file"] for function in read_report(report)["functions"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_keeps_the_samples(start, spawn, folder, number):
    child = start("spin.py")
    recording = OpenRecording(spawn, "--pid", child.pid, output=folder)
    recording.wait_for("work")
    # A terminal signals the whole foreground group.
    (os.killpg if number == signal.SIGINT else os.kill)(recording.process.pid, number)
    report = recording.finish()
    assert "work" in function_names(report)
    assert read_recording(report)["ended"]
    assert child.poll() is None
