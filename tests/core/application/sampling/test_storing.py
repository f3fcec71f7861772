"""Which samples are worth a write."""

import pytest

from stoker.core.application.sampling.storing import needs_write, seconds_until_progress
from tests.core.application.sampling.drivers import known
from tests.support.builders import at
from tests.support.tables import cases


@cases(
    ("stored", "sampled", "has_timeout", "expected"),
    {
        "the first answer": (None, known(answered_at=at(0)), False, True),
        "a driver that is starting": (None, known(59, failing_since=at(0)), True, False),
        "one that stays silent": (None, known(60, failing_since=at(0)), False, True),
        "it went out of reach": (known(30), known(60, failing_since=at(0)), False, True),
        "too soon after a write": (known(31), known(60, failing_since=at(0)), False, False),
        "it is back": (known(60, failing_since=at(0)), known(90), False, True),
        "time passes": (known(), known(999, lasted=999), False, False),
        "a timeout counts": (known(), known(300, lasted=300), True, True),
        "not so often": (known(), known(299, lasted=299), True, False),
        "it has counted nothing": (known(), known(999), True, False),
    },
)
def test_samples_that_need_a_write(stored, sampled, has_timeout, expected):
    assert needs_write(stored, sampled, has_timeout) is expected


@pytest.mark.parametrize(("now", "left"), [(0, 30), (29, 1), (30, 0), (99, 0), (-1, 0)])
def test_progress_waits_30_seconds_unless_the_clock_went_back(now, left):
    assert seconds_until_progress(at(0), at(now)) == left
    assert seconds_until_progress(None, at(now)) == 0
