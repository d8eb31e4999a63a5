"""Every sample opens, and goes through every view without a warning."""

import time

import pytest
from support.programs import SHARED

PROFILES = SHARED / "samples/profiles"
SKIPPED = ("licences", ".syms.json")
PATHS = [truth.parent for truth in sorted(SHARED.glob("samples/jobs/*/truth.json"))] + [
    path for path in sorted(PROFILES.glob("*/*")) if not any(word in str(path) for word in SKIPPED)
]


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_every_view(desktop, path):
    window = desktop.open(path)
    window.wait_for("Flame Graph")
    for number in range(2, 10):
        window.key(f"alt+{number}")
        time.sleep(0.1)
