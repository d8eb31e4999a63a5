"""The habits of torch.profiler, VizTracer, Austin, Firefox and the standard library's profilers."""

import gzip
import json
import marshal
import subprocess

import pytest
from support import spell
from support.figures import analyze, row_of, table
from support.logs import read
from support.programs import PYTHON, cli, conda_python

SCRIPT = """
def grind():
    return sum(i * i for i in range(20000) if i not in {1j, 2.5, ...})
grind()
"""


def event(name, start, length, cat="cpu_op", pid=70, tid=70):
    """Times are milliseconds."""
    head = {"ph": "X", "cat": cat, "name": name, "pid": pid, "tid": tid}
    return head | {"ts": start * 1000, "dur": length * 1000, "args": {"n": 1}}


def trace(events, **members):
    return json.dumps(members | {"traceEvents": events}, indent=None)


def kinds(report):
    return [finding["kind"] for finding in report["findings"]]


@pytest.mark.parametrize("python", [PYTHON, conda_python("3.9")])
def test_the_profile_module(folder, python):
    (folder / "job.py").write_text(SCRIPT)
    subprocess.run([python, "-m", "profile", "-o", "out", "job.py"], cwd=folder, check=True)
    total = "import pstats; print(pstats.Stats('out').total_tt)"
    stated = float(subprocess.check_output([python, "-c", total], cwd=folder))
    report = read(folder, (folder / "out").read_bytes())
    assert report["total"] == pytest.approx(stated, abs=1e-5)
    assert row_of(report, "grind")["calls"] == 1


def test_the_sampler_of_python_3_15(folder):
    lines = "tid:8;tool:<module>:9;a.py:Job.run:3;<native> 6\ntid:9;<frozen os>:walk:-1 4\n"
    for data in lines, gzip.compress(lines.replace("\n", "\r\n").encode("utf-16")):
        report = read(folder, data)
        assert [thread["tid"] for thread in report["processes"][0]["threads"]] == [8, 9]
        assert set(table(report)) == {"<module>", "run", "<native>", "walk"}
        assert (row_of(report, "run")["file"], row_of(report, "run")["line"]) == ("a.py", 3)

    main = ("a.py", 9, "main")
    stats = {("a.py", line, "run"): (30, 30, 0.3, 0.3, {main: 30}) for line in (3, 4)}
    report = read(
        folder, marshal.dumps(stats | {main: (0, 60, 0, 0.6, {}), ("__sampled__",): True})
    )
    assert table(report, 100) == {"run": (60, 60), "main": (0, 60)}
    assert not row_of(report, "run").get("calls")


@pytest.mark.parametrize(
    "line",
    [
        "P7;T7f10;main (/a.py);L9;run (/a.py);L3 2000",
        "P7;T7f10;main (/a.py);L9;run (/a.py);L3 2000 512 -64",
        "Thread 7f10;main (/a.py);L9;run (/a.py);L3 2000",
        "P7;T7f10;main (/a.py:9);run (/a.py:3) 2000",
        "P7;T0:7;/a.py:main;L9;/a.py:run;L3 2000",
    ],
)
def test_older_austin(folder, line):
    report = read(folder, f"{line}\r\n" * 2)
    assert table(report, 1000) == {"run": (4, 4), "main": (0, 4)}
    assert (row_of(report, "run")["file"], row_of(report, "run")["line"]) == ("/a.py", 3)


def test_firefox_70_has_the_library_in_the_frame(folder):
    profile = json.loads(spell.firefox([(1, (spell.MAIN,))]))
    profile["libs"] = [{"debugName": name, "path": f"/lib/{name}"} for name in ("a.so", "b.so")]
    profile["threads"][0] |= {
        "stringArray": ["outer", "inner"],
        "frameTable": {"func": [0, 1], "address": [16, 32], "lib": [-1, 1]},
        "funcTable": {"name": [0, 1], "resource": [0, 0]},
        "resourceTable": {"name": [0]},
    }
    report = read(folder, json.dumps(profile))
    assert row_of(report, "inner")["file"] == "/lib/b.so"
    assert not row_of(report, "outer")["file"]

    profile["threads"][0]["funcTable"]["source"] = [0, None]
    profile["threads"][0]["stringArray"].append("/srv/a.py")
    profile["shared"] = {"sources": {"filename": [2]}}
    assert row_of(read(folder, json.dumps(profile)), "outer")["file"] == "/srv/a.py"


@pytest.mark.parametrize(
    "wait", ["_thread.lock.acquire", "select.epoll.poll", "_socket.socket.recv_into", "time.sleep"]
)
def test_viztracer_waits_are_no_work(folder, wait):
    events = [event("serve (/srv/a.py:3)", 0, 1000, "fee"), event(wait, 1, 990, "fee")]
    report = read(folder, trace(events))
    assert "hot" not in kinds(report)
    assert all(finding["function"] != wait for finding in report["findings"])


def steps(*parts, pid=70):
    """Ten steps of 100 ms, each made of (name, milliseconds)."""
    events = []
    for step in range(10):
        events.append(event(f"ProfilerStep#{step}", step * 100, 100, "user_annotation", pid, pid))
        now = step * 100
        for name, length in parts:
            category = "cpu_op" if "::" in name else "user_annotation"
            events.append(event(name, now, length, category, pid, pid))
            now += length
    return events


@pytest.mark.parametrize("kind", ["SingleProcess", "MultiProcessing"])
def test_torch_labels(folder, kind):
    loader = f"enumerate(DataLoader)#_{kind}DataLoaderIter.__next__"
    report = read(folder, trace(steps((loader, 60), ("aten::mm", 25), ("nccl:all_reduce", 15))))
    (process,) = report["processes"]
    assert process["categories"]["data-loading"] == pytest.approx(0.6)
    assert process["categories"]["communication"] == pytest.approx(0.15)
    assert process["step_seconds"] == pytest.approx(0.1)
    assert kinds(report)[0] == "loader-stall"

    report = read(folder, trace(steps(("aten::mm", 10))))
    assert table(report, 10) == {"(untraced code)": (9, 9), "aten::mm": (1, 1)}
    assert "ProfilerStep" not in json.dumps(report)


@pytest.mark.parametrize("states_rank", [True, False])
def test_torch_ranks_that_wait_for_one(folder, states_rank):
    for rank in range(4):
        work = 90 if rank == 2 else 30
        events = steps(("aten::mm", work), ("gloo:all_reduce", 100 - work), pid=70 + rank)
        members = {"distributedInfo": {"rank": rank}} if states_rank else {}
        (folder / f"{rank}.json").write_text(trace(events, **members))
    first = analyze(folder)["findings"][0]
    assert (first["kind"], first["pids"]) == ("straggler", [72])


def write_gpu_ranks(folder, *works):
    """Each CPU only waits for its GPU, which computes and then waits for the others."""
    for rank, work in enumerate(works):
        events = steps(("aten::mm", 5), ("cudaStreamSynchronize", 95), pid=70 + rank)
        for start in range(0, 1000, 100):
            events.append(event("gemm", start, work, "kernel", rank, 7))
            events.append(event("ncclDevKernel_Sum", start + work, 99 - work, "kernel", rank, 20))
        (folder / f"{rank}.json").write_text(trace(events, distributedInfo={"rank": rank}))


@pytest.mark.parametrize("works", [(40, 40, 90, 40), (40, 90)])
def test_a_slow_gpu_is_named(folder, works):
    write_gpu_ranks(folder, *works)
    first = analyze(folder)["findings"][0]
    assert (first["kind"], first["severity"]) == ("straggler", "problem")
    assert f"(rank {works.index(90)}) computes for 90%" in first["summary"]


@pytest.mark.parametrize("works", [(40,), (40, 45, 38, 41)])
def test_collectives_that_ended_are_no_hang(folder, works):
    write_gpu_ranks(folder, *works)
    assert not {"hang", "straggler"} & set(kinds(analyze(folder)))
    assert "hang" not in kinds(read(folder, trace([event("gloo:all_reduce", 0, 900)])))


def on_gpu(length):
    return [event("gemm", start, length, "kernel", 0, 7) for start in range(0, 1000, 100)]


@pytest.mark.parametrize(
    ("events", "function", "advice"),
    [
        (steps(("aten::mm", 90)), "aten::mm", "Call the library less often"),
        (steps(("aten::mm", 10)), "(untraced code)", "does not show the Python code"),
        (steps(("forward", 90)), "forward", "does not show the Python code"),
        (
            [event("a.py(3): run", 0, 99, "python_function"), event("aten::mm", 1, 90)],
            "run",
            "library",
        ),
        (steps() + on_gpu(90), "gemm", "Give the GPU less to do"),
        (steps() + on_gpu(10), "gemm", "The GPU is idle for most"),
    ],
)
def test_advice_fits_what_a_trace_shows(folder, events, function, advice):
    (finding,) = (f for f in read(folder, trace(events))["findings"] if f["function"] == function)
    assert advice in finding["advice"] and "NumPy" not in finding["advice"]


def test_making_batches_is_a_stall_where_a_gpu_idles(folder):
    events = steps(("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 35))
    assert "loader-stall" not in kinds(read(folder, trace(events)))
    assert kinds(read(folder, trace(events + on_gpu(55))))[0] == "loader-stall"


def test_a_gpu_is_named_with_its_idle_share(folder):
    lanes = [
        event("train", 0, 900, "gpu_user_annotation", 1, 7),
        event("Stream Sync", 0, 900, "cuda_sync", 1, 7),
        event("gemm", 100, 200, "kernel", 1, 7),
        event("Memcpy HtoD", 250, 100, "gpu_memcpy", 1, 8),
    ]
    report = read(folder, trace([*lanes, *steps(("aten::mm", 90))], distributedInfo={"rank": 3}))
    host, gpu = report["processes"]
    assert (host["pid"], host["rank"], "gpu" in host) == (70, 3, False)
    assert (gpu["pid"], gpu["label"]) == (None, "GPU 1 (rank 3)")
    assert gpu["gpu"] == pytest.approx({"kernel_seconds": 0.25, "idle_share": 0.75})
    assert "was idle for 75% of the trace" in cli("analyze", folder / "log").stdout


def test_times_as_strings(folder):
    events = [
        event("a", 0, 0) | {"ts": f"1790857026000000.{n}", "dur": "0.125"} for n in (125, 250)
    ]
    assert table(read(folder, json.dumps(events)), 1e9) == {"a": (250, 250)}


@pytest.mark.parametrize(
    ("written", "file"),
    [
        (r"C:\Users\me\a.py(3): run", "C:/Users/me/a.py"),
        (r"torch\nn\functional.py(3): run", "torch/nn/functional.py"),
        (r"C:\\kept\\a.py(3): run", r"C:\kept\a.py"),
        ('x = lib("a", "b")\n(3): run', "x = lib('a', 'b') "),
        ('{"device": "cpu"}(3): run', "{'device': 'cpu'}"),
    ],
)
def test_names_that_torch_did_not_escape(folder, written, file):
    events = [event("NAME", i, 1, "python_function") for i in range(3000)]
    report = read(folder, trace(events).replace("NAME", written))
    assert table(report, 1000) == {"run": (3000, 3000)}
    assert row_of(report, "run")["file"] == file


@pytest.mark.parametrize("value", ["inf", "", '"a\\q"'])
def test_a_bad_argument_loses_no_event(folder, value):
    text = trace([event("a", 0, 1), event("b", 1, 2)]).replace('"n": 1', f'"n": {value}', 1)
    text = text[:-1] + r', "traceName": "C:\Users\me"}'
    assert table(read(folder, text), 1000) == {"a": (1, 1), "b": (2, 2)}


def test_a_broken_event_is_counted(folder):
    text = trace([event("a", 0, 1), event("b", 1, 2)]).replace('"ts": 0', '"ts": ?')
    assert table(read(folder, text, expect=3), 1000) == {"b": (2, 2)}


def test_a_very_long_name_is_refused(folder):
    (folder / "in").write_text(f"a;b 1\na;{'x' * 1_000_001} 1\n")
    assert (
        "A name is longer than the limit of 1.0" in cli("analyze", folder / "in", expect=1).stderr
    )


@pytest.mark.parametrize("line", ["main;run 120\n", "P7;T0:7;/a.py:run:3 120\n"])
def test_a_last_figure_that_may_be_cut_is_mentioned(folder, line):
    assert read(folder, line * 2)["problems"] == []
    assert "no line break" in read(folder, (line * 2)[:-2])["problems"][0]
