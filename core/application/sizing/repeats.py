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
    CauseClass.EXECUTORS_REFUSED,
)
_DIRECT_MEMORY_FULL = "DirectMemoryFull: "
"""A cause's message begins with the name of its known failure."""


def is_due_to_size(cause: str, message: str) -> bool:
    return cause in _FOR_ITS_SIZE or message.startswith(_DIRECT_MEMORY_FULL)


def is_repeated(run: PastRun) -> bool:
    """Executors that run out of memory often fail a job with another error, like a lost block."""
    if not (is_shrunk(run.resized) and run.outcome in (Outcome.FAILED, Outcome.REFUSED)):
        return False
    deaths, cause = run.executor_deaths, run.cause
    ran_out = deaths and deaths.container_oom + deaths.heap_oom
    return bool(
        ran_out or _was_refused(run) or (cause and is_due_to_size(cause.class_, cause.message))
    )


def _was_refused(run: PastRun) -> bool:
    """By the API server, and not by the queue."""
    return run.cause is not None and run.cause.class_ is CauseClass.REFUSED


def fallback_for(given: RunSize, last_good: RunSize, asked: RunSize) -> RunSize:
    """The last good size. If that is no larger, the job has grown, and gets twice as much."""
    larger = combined(max, given, last_good)
    doubled = combined(lambda size, most: min(2 * size, most), given, asked)
    return doubled if larger == given else combined(min, larger, asked)


def after_failure(run: PastRun, failed: Resized) -> Resized:
    """The size of the run that follows. It falls back in its turn, until it has what was asked.

    Most refusals have nothing to do with the size, so one more try must settle that.
    """
    given, asked = failed.asked if _was_refused(run) else failed.fallback, failed.asked
    fallback = fallback_for(given, given, asked)
    return Resized(fingerprint=failed.fingerprint, asked=asked, given=given, fallback=fallback)
