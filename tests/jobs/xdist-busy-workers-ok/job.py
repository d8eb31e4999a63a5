"""A test suite."""

import os
import time
from pathlib import Path

import pytest


@pytest.mark.parametrize("number", range(1500))
def test_sum(number):
    Path(os.environ["READY"]).touch()
    time.sleep(0.03)
    assert sum(range(200_000)) > number
