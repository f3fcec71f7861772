"""When samples go into a status. They change all the time, and most must not cause a write."""

from datetime import datetime

from stoker.core.api.sampled import Sampled
from stoker.core.kube.times import seconds_between

BETWEEN_WRITES = 30
GRACE = 60
"""Seconds for which a driver may fail to answer, as it does while it starts, before that shows."""
WHILE_TIMING = 300
"""Seconds between two writes while a timeout counts. A new leader goes on from the last one."""


def is_out_of_reach(sampled: Sampled) -> bool:
    return seconds_between(sampled.failing_since or sampled.at, sampled.at) >= GRACE


def has_news(sampled: Sampled) -> bool:
    """Whether the samples say more than that the driver is still starting."""
    return sampled.answered_at is not None or is_out_of_reach(sampled)


def needs_write(stored: Sampled | None, sampled: Sampled, has_timeout: bool) -> bool:
    """Whether these samples are worth a write of their own."""
    if stored is None:
        return has_news(sampled)
    waited = seconds_between(stored.at, sampled.at)
    if is_out_of_reach(stored) != is_out_of_reach(sampled):
        return waited >= BETWEEN_WRITES
    return has_timeout and waited >= WHILE_TIMING and sampled.lasted != stored.lasted


def seconds_until_progress(written: datetime | None, now: datetime) -> float:
    """How long `status.progress` must still stay as it is."""
    waited = seconds_between(written, now) if written else BETWEEN_WRITES
    return max(BETWEEN_WRITES - waited, 0) if waited >= 0 else 0
