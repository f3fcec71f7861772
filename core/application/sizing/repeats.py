"""A run that fails because Stoker shrank it is repeated at a larger size, and costs no retry."""

from stoker.core.api.causes import CauseClass
from stoker.core.api.run_size import Resized, RunSize, combined, is_shrunk
from stoker.core.api.status import Outcome, PastRun

_FOR_ITS_SIZE = (
    CauseClass.DRIVER_HEAP_OOM,
    CauseClass.DRIVER_CONTAINER_OOM,
    CauseClass.EXECUTOR_HEAP_OOM,
    CauseClass.EXECUTOR_CONTAINER_OOM,
    # An admission policy may refuse a small pod.
    CauseClass.REFUSED,
    CauseClass.EXECUTORS_REFUSED,
)


def is_due_to_size(cause: str) -> bool:
    return cause in _FOR_ITS_SIZE


def is_repeated(run: PastRun) -> bool:
    """Executors that run out of memory often fail a job with another error, like a lost block."""
    if not (is_shrunk(run.resized) and run.outcome in (Outcome.FAILED, Outcome.REFUSED)):
        return False
    deaths = run.executor_deaths
    ran_out = deaths and deaths.container_oom + deaths.heap_oom
    return bool(ran_out or (run.cause and is_due_to_size(run.cause.class_)))


def fallback_for(given: RunSize, last_good: RunSize, asked: RunSize) -> RunSize:
    """The last good size. If that is no larger, the job has grown, and gets twice as much."""
    larger = combined(max, given, last_good)
    doubled = combined(lambda size, most: min(2 * size, most), given, asked)
    return doubled if larger == given else combined(min, larger, asked)


def after_failure(failed: Resized) -> Resized:
    """The size of the run that follows. It falls back in its turn, until it has what was asked."""
    given, asked = failed.fallback, failed.asked
    fallback = fallback_for(given, given, asked)
    return Resized(fingerprint=failed.fingerprint, asked=asked, given=given, fallback=fallback)
