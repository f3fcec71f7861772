"""How soon to call again: after failures, and under a rate limit."""

import random


def backoff(failures: int, first: float, longest: float) -> float:
    """A delay that doubles with each failure. Jitter keeps callers from returning together."""
    return min(first * 2.0 ** min(failures - 1, 32), longest) * random.uniform(0.5, 1)


class Bucket:
    """A token bucket: `rate` calls a second on average, and `burst` at once."""

    def __init__(self, rate: float, burst: int) -> None:
        self._interval = 1 / rate
        self._credit = (burst - 1) * self._interval
        self._full_at = float("-inf")

    def delay(self, now: float) -> float:
        """How long until a token is free."""
        return max(self._full_at - self._credit - now, 0)

    def reserve(self, now: float) -> float:
        """Take the next token, and say how long to wait before using it."""
        delay = self.delay(now)
        self._full_at = max(self._full_at, now) + self._interval
        return delay
