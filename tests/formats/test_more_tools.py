"""As test_real_tools.py, for profilers that are slow to start or not in the distribution."""

import collections
import json
import os
import subprocess
from pathlib import Path

import pytest
from support import logs
from support.figures import analyze, row_of
from support.programs import PYTHON, SOURCE, conda_program, conda_python

RECORD_SESSION = """
import pyinstrument, runpy, sys
with pyinstrument.Profiler() as profiler:
    runpy.run_path(sys.argv[2])
profiler.last_session.save(sys.argv[3])
"""


def test_pyinstrument(folder):
    def pyinstrument(*args):
        subprocess.run([os.environ["STAKEOUT_PYINSTRUMENT"], *args], check=True)

    # Not through its command, which drops the program if the first sample falls into the start-up.
    python = Path(os.environ["STAKEOUT_PYINSTRUMENT"]).with_name("python")
    workload = SOURCE / "tests/formats/workload.py"
    subprocess.run([python, "-c", RECORD_SESSION, "0.5", workload, folder / "session"], check=True)
    for renderer in "speedscope", "json":
        pyinstrument(
            "--load", folder / "session", "--timeline", "-r", renderer, "-o", folder / renderer
        )

    totals = collections.Counter()
    root = json.loads((folder / "json").read_text())["root_frame"]
    pending = [(root, set())]
    while pending:
        frame, callers = pending.pop()
        if frame["function"] not in callers:
            totals[frame["function"]] += frame["time"]
        pending += [(child, callers | {frame["function"]}) for child in frame["children"]]

    report = analyze(folder / "speedscope")
    assert report["total"] == pytest.approx(root["time"], abs=1e-4)
    assert totals["main"] > 0
    for name in "main", "fib", "größe":
        ours = sum(row["total"] for row in report["functions"] if row["name"] == name)
        assert ours == pytest.approx(totals[name], abs=1e-4)


@pytest.mark.parametrize("options", [[], ["--locals"], ["--native"]])
def test_pystack(folder, spawn, options):
    python = conda_program("pystack", "python")
    pids = [logs.start_stuck(spawn, python).pid for _ in range(2)]
    commands = [[python, "-m", "pystack", "remote", str(pid), *options] for pid in pids]
    report = logs.read(folder, b"".join(map(subprocess.check_output, commands)))
    assert [(p["pid"], len(p["threads"])) for p in report["processes"]] == [(p, 2) for p in pids]
    rows = analyze(folder / "log", "--python-only")["functions"]
    assert {row["line"]: row["self"] for row in rows[:2]} == {11: 2, 16: 2}


@pytest.mark.parametrize("kind", ["--collapsed", "--pstats", "--gecko"])
def test_the_sampler_of_python_3_15(folder, kind):
    command = [conda_python("3.15"), "-m", "profiling.sampling", "run", kind, "-o", folder / "out"]
    subprocess.run([*command, SOURCE / "tests/formats/workload.py", "0.5"], check=True)
    report = analyze(folder / "out")
    assert row_of(report, "fib")["file"].endswith("workload.py")
    assert 0 < row_of(report, "fib")["self"] < report["total"]


def test_the_dump_of_python_3_15(folder, spawn):
    pid = logs.start_stuck(spawn, conda_python("3.15")).pid
    command = [conda_python("3.15"), "-m", "profiling.sampling", "dump", "--all-threads", str(pid)]
    report = logs.read(folder, subprocess.check_output(command))
    assert logs.innermost(report) == ["größe", "tick"]
    assert [process["pid"] for process in report["processes"]] == [pid]


def test_gdb(folder, spawn):
    pid = logs.start_stuck(spawn).pid
    command = ["gdb", "-batch", "-iex", "set debuginfod enabled off", "-p", str(pid)]
    command += ["-ex", "thread apply all bt", "-ex", "thread apply all py-bt"]
    report = logs.read(folder, subprocess.check_output(command))
    assert logs.innermost(report) == ["größe", "tick"]
    assert [process["pid"] for process in report["processes"]] == [pid]


def test_torch_profiler(folder):
    script = f"""
import json, torch
torch.set_num_threads(1)
model = torch.nn.Linear(256, 256)
with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
    for _ in range(5):
        with torch.profiler.record_function("train_step"):
            model(torch.ones(256, 256)).sum().backward()
profile.export_chrome_trace({str(folder / "trace")!r})
print(json.dumps({{e.key: (e.count, e.cpu_time_total / 1e6) for e in profile.key_averages()}}))
"""
    output = subprocess.run([PYTHON, "-c", script], capture_output=True, text=True, check=True)
    stated = json.loads(output.stdout.splitlines()[-1])
    report = analyze(folder / "trace")
    for name in "train_step", "aten::addmm", "aten::mm":
        row = row_of(report, name)
        assert (row["calls"], row["total"]) == pytest.approx(stated[name], abs=2e-5)
