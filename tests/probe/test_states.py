"""A short look at what test_accuracy.py measures for a minute."""

import pytest
from support.probed import find_errors


@pytest.mark.parametrize("mode", ["milliseconds", "gil", "gc", "shared-core"])
def test_states_are_roughly_those_of_the_timers(workload, mode):
    errors = find_errors(workload, mode, 1.5, 400)
    assert max(map(abs, errors.values())) <= 20, errors
