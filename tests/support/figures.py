"""What `stakeout-cli analyze` makes of a profile."""

from support.programs import cli_json


def analyze(path, *options, **kwargs):
    return cli_json("analyze", path, "--top", 100000, *options, **kwargs)


def table(report, per_unit=1):
    """(self, total) by function name, rounded to whole units."""
    return {
        row["name"]: (round(row["self"] * per_unit), round(row["total"] * per_unit))
        for row in report["functions"]
    }


def row_of(report, name):
    (row,) = (row for row in report["functions"] if row["name"] == name)
    return row
