"""Secrets with no telling name reach nothing that is saved or exported."""

import gzip
import signal
import subprocess
from pathlib import Path

import pytest
from support.folders import add_process, analyze, put
from support.programs import PY_SPY, PYTHON, cli
from support.reports import OpenRecording, record_until_sampled
from support.targets import start_python

SLEEPER = "import time\nprint(flush=True)\ntime.sleep(float(__import__('sys').argv[2]))\n"
ARGUMENTS = ["-p", "tulip", "--token", "orchid"]
CODE = "import time; login = 'tulip'; print(flush=True); time.sleep(99)"
READER = "import sys; login = 'tulip'; print(flush=True); sys.stdin.read()"
OUTPUTS = ("svg", "html", "csv", "collapsed", "speedscope")


@pytest.fixture
def script(folder):
    (folder / "job.py").write_text(SLEEPER)
    return folder / "job.py"


def derived(path):
    outputs = [cli("convert", path, "--to", to).stdout for to in OUTPUTS]
    return "".join([cli("analyze", path).stdout, cli("analyze", path, "--json").stdout, *outputs])


def saved(report):
    files = [path for path in report.rglob("*") if path.is_file()]
    contents = (
        gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files
    )
    return report.name + b"".join(contents).decode(errors="replace")


@pytest.mark.parametrize("record_format", ["speedscope", "svg"])
def test_a_command(spawn, folder, script, record_format):
    script.write_text(READER.replace("tulip", ""))
    line = f'{PYTHON} {script} --seconds 99 {" ".join(ARGUMENTS)} <&3 & {PYTHON} -c "{READER}"'
    command = "sh", "-c", f"exec 3<&0; {line}; wait"
    report = record_until_sampled(
        spawn, "--format", record_format, "--", *command, output=folder, count=2
    )
    text = saved(report) + derived(report)
    assert "tulip" not in text and "orchid" not in text and "<string>" in text
    assert f"{script} --seconds 99 -p *** --token ***" in text


@pytest.mark.parametrize("command", [("record", "--duration", 1), ("dump",)])
def test_a_process_and_saving_its_arguments(spawn, folder, script, command):
    child = spawn(PYTHON, script, "--seconds", 99, *ARGUMENTS, stdout=subprocess.PIPE)
    child.stdout.readline()
    assert "-p tulip" in cli("list").stdout
    for options, value in (((), "***"), (("--save-arguments",), "tulip")):
        cli(*command, *options, "--pid", child.pid, "--output", folder / value)
        (report,) = (folder / value).iterdir()
        assert analyze(report)["processes"][0]["command"][-4:] == ["-p", value, "--token", "***"]
        assert ("tulip" in saved(report)) == bool(options) and "orchid" not in saved(report)


def test_a_title_does_not_name_the_folder(spawn, folder, script):
    title = "shop -p tulip"
    child = spawn(title, script, "-s", 99, executable=PYTHON, stdout=subprocess.PIPE)
    child.stdout.readline()
    result = cli("record", "--pid", child.pid, "--duration", 1, "--output", folder)
    for text in saved(Path(result.stdout.strip())), result.stderr:
        assert "shop" in text and "tulip" not in text


def test_a_folder_of_an_earlier_release(folder):
    command = ["python", "job.py", *ARGUMENTS]
    add_process(folder, 10, {"work": 50}, command=command)
    put(folder / "facts/recording.json", {"kind": "command", "command": command})
    assert "tulip" not in derived(folder)


@pytest.mark.parametrize("py_spy_format", ["raw", "flamegraph", "speedscope", "chrometrace"])
def test_a_file_from_py_spy(spawn, folder, py_spy_format):
    child = spawn(PYTHON, "-c", CODE, "-p", "tulip", stdout=subprocess.PIPE)
    child.stdout.readline()
    options = ["--subprocesses", "--idle", "-d", "1", "-f", py_spy_format, "-o", folder / "out"]
    subprocess.run([PY_SPY, "record", *options, "-p", str(child.pid)], check=True)
    assert "tulip" in (folder / "out").read_text()
    assert "tulip" not in derived(folder / "out")


RETITLED = """
import os, setproctitle, sys, threading, time
setproctitle.setproctitle("shop -p tulip")
if os.fork() == 0:
    time.sleep(99)
threading.Thread(target=os.wait).start()
print(flush=True)
sys.stdin.readline()
setproctitle.setproctitle("cart -p orchid")
threading.Thread(target=time.sleep, args=(99,)).start()
print(flush=True)
time.sleep(99)
"""


def test_titles_reach_no_wait_thread_name_or_progress_line(spawn, folder):
    child = start_python(spawn, RETITLED, stdin=subprocess.PIPE, bufsize=0)
    recording = OpenRecording(spawn, "--verbose", "--job", child.pid, output=folder)
    recording.wait_for_samples()
    child.stdin.write(b"\n")
    child.stdout.readline()
    recording.process.send_signal(signal.SIGINT)
    text = saved(recording.finish()) + recording.stderr
    text += cli("dump", "--verbose", "--job", child.pid).stderr
    assert "shop" in text and "tulip" not in text and "orchid" not in text
