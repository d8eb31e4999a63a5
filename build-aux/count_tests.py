"""Print the closing line of build-aux/check, and exit with 1 if anything failed.

Meson counts test programs. This counts the cases in them, from their TAP or pytest output.
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path


def count_cases(output: str) -> Counter[str]:
    cases: Counter[str] = Counter()
    if summaries := re.findall(r"^=* ?(\d+ \w+.*) in [\d.]+s\b", output, re.MULTILINE):
        for number, outcome in re.findall(r"(\d+) (passed|failed|error|skipped)", summaries[-1]):
            cases["failed" if outcome == "error" else outcome] += int(number)
        return cases
    for line in re.findall(r"^(?:not )?ok\b.*", output, re.MULTILINE):
        if "# SKIP" in line:
            cases["skipped"] += 1
        else:
            cases["passed" if line.startswith("ok") else "failed"] += 1
    return cases


def main(logs: list[Path], failed_steps: list[str]) -> int:
    total: Counter[str] = Counter()
    failures = []
    lines = [line for log in logs if log.exists() for line in log.read_text().splitlines()]
    for program in map(json.loads, lines):
        cases = count_cases(program["stdout"])
        # A program can fail outside its cases: by a crash, a leak or a timeout.
        if program["result"] not in ("OK", "SKIP"):
            cases["failed"] = max(cases["failed"], 1)
            failures.append(program["name"])
        total += cases

    for step in failed_steps:
        if not step.startswith("tests") or not total["failed"]:
            total["failed"] += 1
            failures.append(step)

    for name in failures:
        print(f"Failed: {name}")
    if total["skipped"]:
        print(f"Skipped cases: {total['skipped']}")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", nargs="*", type=Path, required=True)
    parser.add_argument("--failed-steps", nargs="*", required=True)
    sys.exit(main(**vars(parser.parse_args())))
