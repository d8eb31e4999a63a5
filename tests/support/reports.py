"""Reading what `stakeout-cli list` and `record` give."""

import json
import signal
import subprocess
from pathlib import Path

from support.programs import CLI, cli_json, wait_until
from support.trace import Trace


def find_job(pid, **kwargs):
    """The listed job that holds the process, or None."""
    jobs = cli_json("list", **kwargs)["jobs"]
    return next((job for job in jobs if any(p["pid"] == pid for p in job["processes"])), None)


def read_report(report):
    return json.loads((report / "report.json").read_text())


def read_facts(report, pid):
    return json.loads((report / f"facts/pid-{pid}.json").read_text())


def read_recording(report):
    return json.loads((report / "facts/recording.json").read_text())


def function_names(report):
    return {function["name"] for function in read_report(report)["functions"]}


def process_state(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]


def samplers():
    """The pids of the py-spy processes that record and have set up their Ctrl-C handler."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if b"record" in (entry / "cmdline").read_bytes().split(b"\0")[1:2] and any(
                comm.read_text() == "ctrl-c\n" for comm in entry.glob("task/*/comm")
            ):
                found.append(int(entry.name))
        except OSError:
            continue
    return found


def bytes_read(pid):
    return int(Path(f"/proc/{pid}/io").read_text().split()[1])


def record_until_sampled(spawn, *args, output, count=1, **kwargs):
    """Record a command whose `count` Pythons each print a line, and end with their input."""
    recording = OpenRecording(
        spawn, *args, output=output, count=count, stdin=subprocess.PIPE, **kwargs
    )
    for _ in range(count):
        recording.process.stdout.readline()
    recording.wait_for_samples()
    return recording.finish()


class Recording:
    """A `stakeout-cli record` without a time limit."""

    def __init__(self, spawn, *args, output, **kwargs):
        self.output = output
        self.process = spawn(
            *(CLI, "record", "--duration", 0, "--output", output, *args),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **kwargs,
        )

    def wait_for(self, function, ticks=1, count=1):
        """Until the traces of `count` processes have it that often. Returns their pids."""

        def find():
            pids = [
                int(path.stem.removeprefix("pid-"))
                for path in self.output.glob("*/probe/**/*.trace")
                if Trace(path.read_bytes().partition(b"\n")[2]).count(function) >= ticks
            ]
            return pids if len(pids) >= count else None

        return wait_until(find, f"samples of {function}")

    def finish(self, expect=0):
        """Wait for its end, and return the report folder, or None."""
        out, self.stderr = self.process.communicate(timeout=90)
        assert "Sanitizer" not in self.stderr, self.stderr
        assert self.process.returncode == expect, self.stderr
        return Path(out.splitlines()[-1]) if out else None

    def stop(self, expect=0):
        self.process.send_signal(signal.SIGINT)
        return self.finish(expect)


class OpenRecording(Recording):
    """One in which py-spy has taken samples."""

    def __init__(self, spawn, *args, output, count=1, **kwargs):
        super().__init__(spawn, *args, output=output, **kwargs)
        wait_until(lambda: len(samplers()) >= count, "py-spy to attach")
        self.samplers = samplers()
        self.wait_for_samples()

    def wait_for_samples(self):
        # py-spy prints no progress, but reads each thread's state from /proc for every sample.
        before = {pid: bytes_read(pid) for pid in self.samplers}
        wait_until(lambda: all(bytes_read(p) > n + 5000 for p, n in before.items()), "samples")
