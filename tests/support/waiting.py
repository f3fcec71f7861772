"""Waiting on conditions."""

import time


def until(condition, timeout=90, interval=0.05, describe=None):
    """The condition's first true value. `describe()` adds to the message if none comes."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            seen = describe() if describe else repr(value)
            raise AssertionError(f"Still waiting after {timeout} s: {seen}")
        time.sleep(interval)
        interval = min(interval * 1.2, 0.25)
    return value


def holds(condition, seconds=1.5):
    """Check that something does not happen, which only time can show."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert condition()
        time.sleep(0.1)
    assert condition()
