"""Decides whether and when another run follows the one that ended.

Failures, disruptions, refused submissions and requeues each have their own retry counter.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import assert_never

from msgspec import Struct, json, to_builtins
from msgspec.structs import replace

from stoker.core.api.application import Application, RestartPolicy
from stoker.core.api.causes import CauseClass
from stoker.core.api.status import Outcome, PastRun, RetriesUsed
from stoker.core.application.policy import Policy
from stoker.core.application.retries.requeue import requeue_delay
from stoker.core.application.sizing.repeats import is_repeated
from stoker.core.kube.decoding import decode
from stoker.core.kube.times import after
from stoker.core.submission.run_ids import Run

DEFAULT_INTERVAL = 5
_OF_THE_QUEUE = (CauseClass.QUEUE_TIMEOUT, CauseClass.EXCEEDS_QUOTA)


class NoRetry(Struct, frozen=True):
    """No run follows. `reason` is empty if the restart policy asks for no retries."""

    reason: str = ""


def restart_policy_of(app: Application) -> RestartPolicy:
    """The restart policy of the recorded run, since the spec may hold an unapplied edit."""
    recorded = app.status.ledger.restart_policy
    return decode(json.encode(recorded), RestartPolicy).value_or(app.restart)


def policy_to_record(app: Application, run: Run) -> Mapping[str, int | str] | None:
    """The restart policy to store for a run. None if the spec it started from is unknown."""
    ledger = app.status.ledger
    if run.fingerprint == app.fingerprint:
        return restart_policy_in_spec(app)
    return ledger.restart_policy if run.fingerprint == ledger.fingerprint else None


def restart_policy_in_spec(app: Application) -> Mapping[str, int | str]:
    return {name: value for name, value in to_builtins(app.restart).items() if value is not None}


def charge(
    used: RetriesUsed, outcome: Outcome, lasted: float, policy: Policy
) -> tuple[RetriesUsed, Outcome]:
    """The retry counters after a run that lasted so many seconds, and the outcome to record."""
    if 0 < policy.reset_retries_after <= lasted and outcome is not Outcome.NOT_READY:
        used = replace(used, failures=0, disruptions=0)
    match outcome:
        case Outcome.DISRUPTED if used.disruptions < policy.disruption_retries:
            return replace(used, disruptions=used.disruptions + 1), outcome
        case Outcome.FAILED | Outcome.DISRUPTED:
            return replace(used, failures=used.failures + 1), Outcome.FAILED
        case Outcome.REFUSED:
            return replace(used, refusals=used.refusals + 1), outcome
        case Outcome.NOT_READY:
            return replace(used, requeues=used.requeues + 1), outcome
        case Outcome.SUCCEEDED | Outcome.RESTARTED:
            return RetriesUsed(), outcome
        case Outcome.SUSPENDED | Outcome.INVALID:
            return used, outcome
        case _:
            assert_never(outcome)


def next_attempt(
    run: PastRun, used: RetriesUsed, restart: RestartPolicy, policy: Policy
) -> datetime | NoRetry:
    """When the run after `run` is due. `used` already includes `run`."""
    interval = restart.on_failure_retry_interval
    if is_repeated(run):
        return run.end
    match run.outcome:
        case Outcome.SUCCEEDED if restart.type == "Always":
            return after(run.end, retry_wait(interval, 1, policy.max_retry_wait))
        case Outcome.SUCCEEDED | Outcome.INVALID:
            return NoRetry()
        case Outcome.FAILED:
            return _exhausted(
                restart, "onFailureRetries", restart.on_failure_retries, used.failures
            ) or after(run.start, retry_wait(interval, used.failures, policy.max_retry_wait))
        case Outcome.DISRUPTED:
            return after(run.start, retry_wait(interval, used.disruptions, policy.max_retry_wait))
        case Outcome.REFUSED if _ends_the_wait(run) and restart.type != "Always":
            return NoRetry()
        case Outcome.REFUSED:
            allowed = restart.on_submission_failure_retries
            interval = restart.on_submission_failure_retry_interval
            return _exhausted(
                restart, "onSubmissionFailureRetries", allowed, used.refusals
            ) or after(run.start, retry_wait(interval, used.refusals, policy.max_retry_wait))
        case Outcome.NOT_READY:
            limit = policy.requeue_backoff_limit
            delay = requeue_delay(used.requeues, policy.requeue_backoff_base, limit)
            if delay is None:
                return NoRetry(f"the requeue limit of {limit} is reached")
            return after(run.end, delay)
        case Outcome.SUSPENDED | Outcome.RESTARTED:
            return run.end
        case _:
            assert_never(run.outcome)


def _ends_the_wait(run: PastRun) -> bool:
    """A retry would only join the queue again, and so undo the bound on the wait."""
    return bool(run.cause and run.cause.class_ in _OF_THE_QUEUE)


def retry_wait(interval: int | None, attempts: int, longest: float) -> float:
    """The interval times the attempts. The cap never cuts it below one interval."""
    step = DEFAULT_INTERVAL if interval is None else interval
    return min(step * attempts, max(step, longest))


def _exhausted(
    restart: RestartPolicy, field: str, allowed: int | None, used: int
) -> NoRetry | None:
    if restart.type == "Always":
        return None
    if restart.type != "OnFailure":
        return NoRetry()
    if allowed is None:
        return NoRetry(f"restartPolicy.{field} is not set, which means no retries")
    return NoRetry(f"restartPolicy.{field} ({allowed}) is used up") if used > allowed else None


def retries_left(used: RetriesUsed, restart: RestartPolicy) -> int | None:
    """How many more failed runs would be retried; None if there is no limit."""
    if restart.type == "Always":
        return None
    allowed = restart.on_failure_retries if restart.type == "OnFailure" else None
    return max(allowed - used.failures, 0) if allowed else 0
