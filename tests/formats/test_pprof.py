"""What `go tool pprof` makes of `convert --to pprof`."""

import re
import subprocess

import pytest
from support import logs, spell
from support.figures import analyze
from support.programs import cli


def pprof(folder, *options):
    cli("convert", folder / "in", "--to", "pprof", "--output", folder / "out.pb.gz")
    command = ["go", "tool", "pprof", *options, folder / "out.pb.gz"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("write", [spell.collapsed, spell.viztracer, spell.speedscope, spell.dump])
def test_the_totals_are_those_of_analyze(folder, write):
    script = (1, (("<module>", "/srv/train.py", 40), spell.MAIN, spell.MAIN))
    (folder / "in").write_bytes(write([*spell.SMALL, script]))
    report = analyze(folder / "in")
    unit, scale = (["-unit=us"], 1e6) if report["unit"] == "seconds" else ([], 1)
    top = pprof(folder, "-top", "-nodefraction=0", *unit)
    rows = re.findall(r"^ *([\d.]+)(?:us)? +\S+% +\S+% +([\d.]+)(?:us)? +\S+% +(.+)$", top, re.M)
    assert {name: (round(float(own)), round(float(total))) for own, total, name in rows} == {
        row["name"]: (round(row["self"] * scale), round(row["total"] * scale))
        for row in report["functions"]
    }
    assert round(float(re.search(r"of ([\d.]+)(?:us)? total", top)[1])) == round(
        report["total"] * scale
    )


def test_process_rank_and_thread_are_labels(folder):
    blocks = [[f"{rank}: {line}" for line in block] for rank, block in enumerate(logs.job())]
    (folder / "in").write_text(logs.text(*blocks))
    assert "MainThread" in pprof(folder, "-tags")
    for label, function in ("rank=^0$", "all_reduce"), ("process=^502$", "parse"):
        top = pprof(folder, "-top", f"-tagfocus={label}")
        assert re.findall(r"^ +1 +25\.00% .* (\w+)$", top, re.M) == [function]
