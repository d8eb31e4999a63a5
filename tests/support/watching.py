"""Runs `stakeout-cli watch` beside a job in which faults can be planted."""

import json
import signal
import subprocess
from datetime import datetime
from pathlib import Path

from support.programs import CLI, PYTHON, SOURCE, wait_until

WORKLOADS = SOURCE / "tests/record/workloads"
STEPS = [PYTHON, "-B", WORKLOADS / "steps.py"]


class Watch:
    def __init__(self, spawn, folder):
        folder.mkdir(exist_ok=True)
        folder.chmod(0o777)
        self.spawn, self.folder, self.output = spawn, folder, folder / "reports"
        self.env = {"PLANTS": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}

    def start_job(self, *argv, **kwargs):
        return self.spawn(*argv, env=self.env, cwd=WORKLOADS, **kwargs)

    def start_steps(self, step=0.2, **kwargs):
        job = self.start_job(*STEPS, step, stdout=subprocess.PIPE, **kwargs)
        assert job.stdout.readline()
        return job

    def start(self, *args, **kwargs):
        with open(self.folder / "out", "w") as out, open(self.folder / "err", "w") as err:
            self.child = self.start_job(
                CLI, "watch", "--output", self.output, *args, stdout=out, stderr=err, **kwargs
            )
        return self

    def read(self, stream):
        return (self.folder / stream).read_text()

    def plant(self, fault):
        (self.folder / fault).touch()
        wait_until(lambda: not (self.folder / fault).exists(), "the job to take the fault")

    def paths(self):
        lines = (self.read("out") + self.read("err")).splitlines()
        return [
            Path(line) for line in lines if line.startswith(str(self.output)) and " " not in line
        ]

    def wait_for_report(self, timeout=60):
        wait_until(lambda: self.paths() or self.child.poll() is not None, "a report", timeout)
        assert self.paths(), self.read("err")

    def finish(self, number=signal.SIGINT, expect=0):
        """Returns the report.json of each folder."""
        if number is not None:
            self.child.send_signal(number)
        status = self.child.wait(90)
        said = self.read("err")
        print(said)
        assert "Sanitizer" not in said and "runtime error" not in said
        assert expect is None or status == expect
        assert sorted(self.paths()) == sorted(self.output.glob("*"))
        return [json.loads((path / "report.json").read_text()) for path in self.paths()]

    def check_stall(self, report, function, within=0.3):
        """It names the planted process and function, and has its times."""
        truth = json.loads(self.read("truth.json"))
        finding, episode = report["findings"][0], report["recording"]["episode"]
        assert (finding["pids"], finding["function"]) == ([truth["pid"]], function), finding
        assert report["verdict"] == {"state": "problem", "summary": episode["summary"]}
        start_error = get_time(report, "start") - truth["start"]
        length = episode["end"] - episode["start"]
        print(f"start off by {start_error:.2f} s, length {length:.2f} s")
        assert abs(start_error) <= within
        assert episode["ongoing"] == (truth["seconds"] is None)
        assert episode["ongoing"] or abs(length - truth["seconds"]) <= within


def get_time(report, end):
    recording = report["recording"]
    return datetime.fromisoformat(recording["started"]).timestamp() + recording["episode"][end]


def get_trigger(report):
    return report["recording"]["episode"]["trigger"]
