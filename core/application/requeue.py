"""The requeue cycle: a run whose pods do not all come up gives them back and tries later."""

from datetime import datetime

from stoker.core.api.status import Status
from stoker.core.application.policy import Policy
from stoker.core.kube.times import after

LONGEST_BACKOFF = 3600
# Enough to take a nanosecond past the longest backoff; more could overflow a float.
_MOST_DOUBLINGS = 64


def ready_deadline(status: Status, policy: Policy) -> datetime | None:
    """When the current run times out. One that was once ready never does."""
    submitted = status.last_submission_attempt_time
    if submitted is None or status.ledger.was_ready or not policy.pods_ready_timeout:
        return None
    return after(submitted, policy.pods_ready_timeout)


def requeue_delay(timeouts: int, base: float, limit: int | None) -> float | None:
    """Seconds to wait after that many timeouts, or None if `limit` requeues are used up."""
    if limit is not None and timeouts > limit:
        return None
    return min(base * 2.0 ** min(timeouts - 1, _MOST_DOUBLINGS), LONGEST_BACKOFF)
