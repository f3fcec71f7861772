"""The clock follows the dates in the API server's responses."""

import pytest

from stoker.adapters import clock


@pytest.mark.parametrize(
    ("date", "now"),
    [(5000, 5000.5), (4999, 5000.25), (5001, 5001), (1000, 1001.25), (9000, 9000)],
)
def test_it_moves_only_as_far_as_it_must_to_agree(monkeypatch, date, now):
    monkeypatch.setattr(clock.time, "time", lambda: 5000.5)
    monkeypatch.setattr(clock.time, "monotonic", lambda: 10.0)
    following = clock.SystemClock()
    following.follow(date, sent=9.75)
    assert following.now().timestamp() == now
