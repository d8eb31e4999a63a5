"""Stack dumps in logs, tickets and terminal sessions."""

import gzip
import html
import itertools
import json
import random
import re
import signal
import subprocess

import pytest
from support import logs
from support.figures import analyze
from support.logs import dump, innermost, job, read, stacks, text
from support.programs import PY_SPY, PYTHON, SOURCE, cli, cli_json, wait_until

ONE = dump(500, logs.LOADING)
ONE_STACK = [(["<module> (train.py:40)", *reversed(logs.LOADING)], 1)]


def hang(report):
    (finding,) = (finding for finding in report["findings"] if finding["kind"] == "hang")
    assert finding["function"] == "parse"
    return finding


def faulthandler_dump(spawn, path):
    with open(path, "w") as errors:
        child = logs.start_stuck(spawn, stderr=errors)
    child.send_signal(signal.SIGUSR1)
    wait_until(lambda: "<module>\n" in path.read_text(), "the dump")
    return child.pid, path.read_text()


def test_real_dumps_in_any_disguise(folder, spawn):
    pids, by_faulthandler = zip(*(faulthandler_dump(spawn, folder / n) for n in "abc"), strict=True)
    kinds = [by_faulthandler]
    for options in [], ["--locals"], ["--native"], ["--json"]:
        commands = [[PY_SPY, "dump", "--pid", str(pid), *options] for pid in pids]
        kinds.append([subprocess.check_output(command, text=True) for command in commands])

    for number, dumps in enumerate(kinds):
        clean = read(folder, "".join(dumps))
        assert (len(clean["processes"]), clean["total"]) == (3, 6)
        python_only = analyze(folder / "log", "--python-only")["functions"]
        assert {row["name"]: row["self"] for row in python_only[:2]} == {"größe": 3, "tick": 3}
        for seed in range(100 * number, 100 * number + 8):
            log = logs.disguise(random.Random(seed), [one.splitlines() for one in dumps])
            assert stacks(read(folder, log)) == stacks(clean), (seed, log[-6000:])


@pytest.mark.parametrize("seed", range(len(logs.NOISE) + 4))
def test_a_log_without_a_dump_is_refused(folder, seed):
    rng = random.Random(seed)
    forms = logs.NOISE[seed : seed + 1] or logs.NOISE
    lines = [logs.noise(rng, forms) for _ in range(300)]
    (folder / "log").write_text(text(lines, logs.EXCEPTION if seed % 2 else []))
    said = cli("analyze", folder / "log", expect=1).stderr
    assert "not a profile" in said and "py-spy, faulthandler" in said


@pytest.mark.parametrize(
    ("prefix", "named"),
    [
        ("compose", "Process 502 on worker-2"),
        ("parallel", "Process 502"),
        ("pdsh", "Process 502 on gpu02"),
        ("ray", "Process 502 on 10.0.0.2"),
        ("srun", "Rank 2"),
        ("sed", "Rank 2"),
        ("mpirun", "Rank 2"),
    ],
)
def test_a_prefix_names_the_odd_process(folder, prefix, named):
    lines = logs.interleave(random.Random(1), job())
    log = text([logs.PREFIXES[prefix](who, 0) + line for who, line in lines])
    finding = hang(read(folder, log))
    assert finding["pids"] == [502]
    assert f"{named} has not arrived" in finding["summary"]


@pytest.mark.parametrize("tags", [(1, 10, 11, 2), ("node1", "node10", "node11", "node2")])
def test_a_tag_may_be_the_start_of_another(folder, tags):
    for seed in range(4):
        lines = logs.interleave(random.Random(seed), job())
        report = read(folder, text([f"{tags[who]}\t{line}" for who, line in lines]))
        assert stacks(report) == stacks(read(folder, text(*job())))


def test_a_task_that_dumps_several_processes_is_no_rank(folder):
    blocks = [[f"{i // 2}: {line}" for line in block] for i, block in enumerate(job())]
    assert "Process 502 on task 1" in hang(read(folder, text(*blocks)))["summary"]


def in_docker_records(blocks):
    return [[json.dumps({"log": f"{line}\n", "stream": "stderr"}) for line in b] for b in blocks]


JOBS = {
    "one after another": job(),
    "without headings": job(heading=False),
    "without indentation": [[line.strip() for line in block] for block in job()],
    "logged": [
        [f"[10:00:00 TP{i}] ERROR {b[0]}", *b[1:], "[10:00:01] up"] for i, b in enumerate(job())
    ],
    "titled": [[line.replace("python train.py", "ray::Actor") for line in b] for b in job()],
    "numbered": [[f"[10:{n:02}] [{n}] {line}" for n, line in enumerate(text(*job()).splitlines())]],
    "numbered by awk": [[f"{n}\t{line}" for n, line in enumerate(text(*job()).splitlines(), 1)]],
    "numbered by grep": [[f"{n}:{line}" for n, line in enumerate(text(*job()).splitlines(), 1)]],
    "far apart": [[*block, *["tokens 5"] * 20000] for block in job()],
    "docker records": in_docker_records(job()),
    "one record each": [[json.dumps({"pid": 1, "event": text(block)})] for block in job()],
    "json": [logs.as_json_lines(block) for block in job()],
    "json with headings": [["== next ==", *logs.as_json_lines(block)] for block in job()],
    "json on one line": [["".join(json.dumps(logs.as_json(block)) for block in job())]],
    "json in a log": [[f"[10:00] {json.dumps(logs.as_json(block))}"] for block in job()],
    "json and text": [*map(logs.as_json_lines, job()[:2]), *job()[2:]],
    "dumped twice": job() * 2,
    "dumped twice and moved": job() + [[line.replace(":7)", ":8)") for line in b] for b in job()],
    "without outer frames": [[*block[:-2], "    loop (train.py:30)"] for block in job()][:2]
    + [job()[2][:-1], [*job()[3][:-2], "    loop (train.py:30)"]],
    "with a log inside": [[*b[:-2], "", "10:00:07 GET /health", *b[-2:]] for b in job()],
    "quoted": [[f"ERROR dump failed: {text(block).encode()!r}"] for block in job()],
    "logfmt": [[f"level=error msg={json.dumps(text(block))}"] for block in job()],
    "syslog": [["May  1 10:00:00 job: " + "#012".join(block)] for block in job()],
    "exported": [[json.dumps({"events": [{"message": n} for b in job() for n in b]}, indent=1)]],
    "notebook": [[json.dumps({"text": text(*job()).splitlines(keepends=True)}, indent=1)]],
    "records of pods": [
        [json.dumps({"pod": f"w{who}", "log": line}) for who, line in enumerate(lines)]
        for lines in itertools.zip_longest(*job(), fillvalue="")
    ],
    "after lines like stacks": [[f"shard{n};done {n}" for n in range(300)], *job()],
}


@pytest.mark.parametrize("name", JOBS)
def test_several_dumps_are_a_job(folder, name):
    report = read(folder, text(*JOBS[name]))
    assert [process["pid"] for process in report["processes"]] == [500, 501, 502, 503]
    assert innermost(report) == ["all_reduce"] * 3 + ["parse"]
    assert hang(report)["pids"] == [502]


@pytest.mark.parametrize("spell", [list, logs.as_json_lines])
def test_every_container_has_pid_1(folder, spell):
    blocks = [spell(block) for block in job([1] * 4)]
    summary = hang(cli_json("analyze", "-", input=text(*blocks)))["summary"]
    assert "Process 1 on stdin#3 has not arrived" in summary and "3 processes wait" in summary

    for name, block in zip("abcd", blocks, strict=True):
        (folder / f"{name}.txt").write_text(text(block))
    assert "Process 1 on c.txt has not arrived" in hang(analyze(folder))["summary"]


def test_equal_pids_on_two_hosts_hide_nothing(folder):
    report = read(folder, text(*job([1, 2, 1, 2])))
    assert innermost(report) == ["all_reduce"] * 3 + ["parse"]


@pytest.mark.parametrize(
    "lines",
    [
        ["It froze:", "```", *ONE, "```", "    older (train.py:3)"],
        [*ONE, "", "Last week it was here:", "", "    older (train.py:3)"],
        [*ONE, "older (train.py:3)", "Fine since Monday (same data)", "    ..."],
        [f"Look: ```{ONE[3]}", *ONE[4:-1], f"{ONE[-1]}```"],
        [" 10%|#  |\r 20%|## |\r" + ONE[0], *ONE[1:]],
        [line.replace('"MainThread"', "“MainThread”").replace("<", "&lt;") for line in ONE],
        [f"\ufffd[32m{line}^[[0m" for line in ONE],
        [*ONE[:4], f"{ONE[4]}   <-- stuck here", f"{ONE[5]}  # again", f"{ONE[6]}{{code}}"],
        [f"{html.escape(line)}<br>".replace("    ", "\u2003") for line in ONE],
        [line.replace("    ", "\t ") for line in ONE],
        [*ONE, "", "    Environment (python3.12)"],
        [*map(str.strip, ONE), "Environment (python3.12)"],
        [*ONE[:5], "        Arguments::", "            shape: (8, 512)", *ONE[5:]],
        [f"{n}{'-' if n > 7 else ':'}{line}" for n, line in enumerate(ONE[3:], 7)],
    ],
)
def test_text_around_a_dump(folder, lines):
    found = stacks(read(folder, "\n".join(lines)))
    assert found == {"stacks": ONE_STACK, "processes": [(500, [(500, "MainThread")])]}


@pytest.mark.parametrize("style", [str, str.strip])
@pytest.mark.parametrize(
    "last", [[], ['Thread 600 (idle): "up"', "    _bootstrap (threading.py:973)"]]
)
@pytest.mark.parametrize("remark", [ONE[4:5], ONE[4:6]])
def test_a_remark_right_under_a_dump_is_no_frame(folder, style, last, remark):
    report = read(folder, text(map(style, [*ONE, *last, *remark])))
    assert stacks(report) == stacks(read(folder, text(ONE, last)))
    assert "“parse (data/rows.py:7)” on stands below the outermost frame" in report["problems"][0]


@pytest.mark.parametrize(
    "callers",
    [
        ["_call_with_frames_removed (<frozen importlib._bootstrap>:488)"],
        ["_run_code (runpy.py:86)", "_run_module_as_main (runpy.py:196)"],
        ["__libc_start_main (libc.so.6)"],
        ["<module> (calls_exec.py:2)"],
    ],
)
def test_a_module_may_have_callers(folder, callers):
    report = read(folder, text(ONE, [f"    {frame}" for frame in callers]))
    assert (len(stacks(report)["stacks"][0][0]), report["problems"]) == (3 + len(callers), [])


def test_a_dump_with_the_escapes_of_markdown(folder):
    frames = ["__init__ (pkg/__init__.py:3)", "load_rows (run_job.py:9)", "main (run_job.py:20)"]
    clean = text(dump(500, frames)).replace("MainThread", "pool_0")
    escaped = re.sub("[_<>()]", r"\\\g<0>", clean)
    assert stacks(read(folder, escaped)) == stacks(read(folder, clean))


def test_paths_from_windows_keep_their_backslashes(folder):
    frames = [r"backward (torch\autograd\__init__.py:2)", r"backward (torch\_tensor.py:5)"]
    files = {row["file"] for row in read(folder, text(dump(500, frames)))["functions"]}
    assert files == {r"torch\autograd\__init__.py", r"torch\_tensor.py", "train.py"}


@pytest.mark.parametrize("change", [(" ", "\xa0"), ("  ", "\xa0 "), ("7)", "7)\xa0")])
def test_no_break_spaces_in_latin_1_are_named(folder, change):
    (folder / "log").write_text(text(ONE).replace(*change), "latin-1")
    assert "Save the file as UTF-8" in cli("analyze", folder / "log", expect=1).stderr


def test_a_path_that_is_not_in_utf_8_is_no_reason_to_refuse(folder):
    report = read(folder, text(ONE).replace("data/", "база/").encode("cp866"))
    assert innermost(report) == ["parse"]


def test_frames_without_a_thread_are_mentioned(folder):
    report = read(folder, text(ONE, [f"other | {line}" for line in ONE[4:]]))
    assert stacks(report)["stacks"] == ONE_STACK
    assert "3 lines look like frames" in report["problems"][0]


OTHERS = {
    name: (SOURCE / f"tests/formats/inputs/dump/{name}.txt").read_text()
    for name in ("faulthandler", "pystack", "gdb", "signal-handler")
}


@pytest.mark.parametrize("dumper", OTHERS)
def test_other_dumpers_however_they_are_saved(folder, dumper):
    clean = OTHERS[dumper]
    for data in (
        clean,
        gzip.compress(clean.encode()),
        clean.replace("\n", "\r\n").encode("utf-16"),
        "\ufeff" + clean.replace("\n", "\r"),
        "Slow job, Tuesday\n\n" + clean.replace("\n", " \n\n").rstrip(),
        clean + text(logs.EXCEPTION),
    ):
        report = read(folder, data)
        assert [frames for frames, _ in stacks(report)["stacks"]] == [
            ["<module> (train.py:40)", "größe (rows.py:7)"],
            ["tick (beat.py:4)"],
        ]
        assert len(report["processes"]) == 1
    assert len(read(folder, clean * 3)["processes"]) == 3


@pytest.mark.parametrize("dumper", OTHERS)
def test_letters_whose_bytes_are_like_a_line_break(folder, dumper):
    report = read(folder, OTHERS[dumper].replace("tick", "вход").replace("/srv/", "/内/"))
    assert innermost(report) == ["größe", "вход"]


@pytest.mark.parametrize("dumper", ["faulthandler", "pystack", "gdb"])
def test_other_dumpers_with_no_break_spaces_in_latin_1(folder, dumper):
    (folder / "log").write_text(OTHERS[dumper].replace("  ", "\xa0 "), "latin-1")
    assert "Save the file as UTF-8" in cli("analyze", folder / "log", expect=1).stderr


def test_a_remark_right_under_faulthandlers_dump(folder):
    remark = '  File "rows.py", line 7 in größe is what we suspect\n'
    clean = stacks(read(folder, OTHERS["faulthandler"]))
    assert stacks(read(folder, OTHERS["faulthandler"] + remark)) == clean


def test_a_dumper_that_gives_no_state_is_not_said_to_wait(folder):
    (folder / "log").write_text(OTHERS["faulthandler"])
    assert "thread ticker: state unknown" in cli("analyze", folder / "log").stdout


def test_pytest_timeout(folder):
    command = [PYTHON, "-B", "-m", "pytest", "--noconftest", "-p", "no:cacheprovider", logs.STUCK]
    command += ["--timeout-method", "thread", "--timeout"]
    # On a busy machine, the time may be up before the test is stuck.
    runs = (
        subprocess.run([*command, seconds], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        for seconds in ("1", "5", "30")
    )
    report = read(folder, next(run.stdout for run in runs if b"\nready\n" in run.stdout))
    assert innermost(report) == ["größe", "tick"]
    assert {t["name"] for t in report["processes"][0]["threads"]} == {"MainThread", "ticker"}


@pytest.mark.parametrize(
    "wait",
    [
        "wait (subprocess.py:1264)",
        "join (threading.py:1147)",
        "result (concurrent/futures/_base.py:451)",
        "get (multiprocessing/pool.py:768)",
        "run (asyncio/runners.py:118)",
    ],
)
def test_the_odd_process_may_be_waiting_itself(folder, wait):
    launcher = dump(499, [wait, "launch (train.py:5)"])
    report = read(folder, text(launcher, *job((500, 501)), dump(502, [wait, *logs.LOADING])))
    assert hang(report)["pids"] == [502]


def test_the_odd_process_may_wait_outside_the_ranks_code(folder):
    odd = dump(502, ["join (threading.py:1147)", "parse (data/rows.py:7)"])
    assert hang(read(folder, text(*job((500, 501)), odd)))["pids"] == [502]


def test_the_odd_process_may_wait_for_its_own_thread(folder):
    odd = dump(502, ["join (threading.py:1147)", *logs.LOADING])
    odd += ['Thread 600 (active): "up"', "    upload (up.py:3)", "    run (threading.py:1010)"]
    assert hang(read(folder, text(*job((500, 501)), odd)))["pids"] == [502]


def test_a_server_that_is_idle_does_not_hang(folder):
    first = dump(500, ["run (asyncio/runners.py:118)", "serve (train.py:9)"])
    follows = ["broadcast (torch/distributed/distributed_c10d.py:9)", "serve (train.py:11)"]
    assert read(folder, text(first, dump(501, follows), dump(502, follows)))["findings"] == []
