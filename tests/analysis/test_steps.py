"""Speed by the step. A wait for a core counts as noise, so this needs the cores to itself."""

from support.findings import start
from support.programs import cli_json, record


def record_steps(spawn, folder, *milliseconds):
    [pid] = start(spawn, "loops.py", "steps", *milliseconds)
    return record("--pid", pid, "-d", 3, "--sampler", "probe", output=folder)


def test_a_fix_is_measured_by_the_step(spawn, folder):
    before = record_steps(spawn, folder, 230, 15, 46)
    after = record_steps(spawn, folder, 0, 15, 46)
    result = cli_json("diff", before, after)
    assert result["speedup"] > 2 and result["summary"].endswith("`augment` is gone.")
    assert cli_json("analyze", before)["processes"][0]["step_seconds"] > 0.28
    assert not cli_json("check", after, before, expect=1)["passed"]
