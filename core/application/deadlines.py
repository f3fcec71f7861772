"""The start deadline and the readiness timeout, at which a run that is not under way is stopped."""

from datetime import datetime

from msgspec import Struct

from stoker.core.api.status import Outcome, State, Status
from stoker.core.application.policy import Policy
from stoker.core.application.requeue import ready_deadline
from stoker.core.application.status_updates import PODS_READY
from stoker.core.application.verdict import RunEnd
from stoker.core.effects.steps import AtRest, Wake, wait
from stoker.core.kube.conditions import find_condition
from stoker.core.kube.pods import Pod
from stoker.core.kube.times import after, seconds_between, spell_duration, spell_time


class Deadline(Struct, frozen=True):
    """If nothing changes by `at`, the run is stopped and ends this way."""

    at: datetime
    awaited: str
    end: RunEnd


def next_deadline(
    status: Status, driver: Pod, executors: tuple[Pod, ...], policy: Policy
) -> Deadline | None:
    """The first deadline that still applies. None does while a pod cannot be read: it may be up."""
    if any(pod.unreadable for pod in (driver, *executors)):
        return None
    deadlines = []
    submitted, limit = status.last_submission_attempt_time, policy.driver_start_deadline
    if limit and submitted and status.application_state.state is State.SUBMITTED:
        reason = f"the driver did not start within {spell_duration(limit)}"
        end = RunEnd(Outcome.FAILED, f"{reason}: {driver.obstacle or 'no reason given'}")
        deadlines.append(Deadline(after(submitted, limit), "the driver to start", end))
    ready = find_condition(status.conditions, PODS_READY)
    if ready and (at := ready_deadline(status, policy)):
        reason = f"pods were not ready within {spell_duration(policy.pods_ready_timeout)}"
        end = RunEnd(Outcome.NOT_READY, f"{reason}: {ready.message}")
        deadlines.append(Deadline(at, "the pods to be ready", end))
    return min(deadlines, key=lambda deadline: deadline.at, default=None)


def wake_for(deadline: Deadline | None, now: datetime) -> Wake:
    """When to look again for the deadline's sake."""
    if deadline is None:
        return AtRest()
    reason = f"waiting until {spell_time(deadline.at)} for {deadline.awaited}"
    return wait(seconds_between(now, deadline.at), reason)
