"""Every sample opens, and goes through every view without a warning."""

import time

import pytest
from support.programs import SHARED
from support.window import VIEW_KEYS

PROFILES = SHARED / "samples/profiles"
SKIPPED = ("licences", ".syms.json")
PATHS = [truth.parent for truth in sorted(SHARED.glob("samples/jobs/*/truth.json"))] + [
    path for path in sorted(PROFILES.glob("*/*")) if not any(word in str(path) for word in SKIPPED)
]


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_every_view(desktop, path):
    window = desktop.open(path)
    window.wait_for("What Was Checked")
    for key in VIEW_KEYS:
        window.key(key)
        time.sleep(0.1)
