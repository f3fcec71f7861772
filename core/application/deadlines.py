"""What an application needs while its state stays the same: deadlines, limits, tidying, TTL."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.status import Demand, Outcome, State, executor_container
from stoker.core.application import status_updates
from stoker.core.application.draft import Case, Move, doing, having, proceeding
from stoker.core.application.launch import Launched
from stoker.core.application.memory_limit import raise_limits
from stoker.core.application.policy import Policy
from stoker.core.application.requeue import ready_deadline
from stoker.core.application.teardown import (
    clean_up,
    delete_made,
    delete_pod,
    poll_delay,
    remove_strays,
    waiting_for,
)
from stoker.core.application.verdict import RunEnd
from stoker.core.effects.observed import was_performed
from stoker.core.effects.steps import (
    AtRest,
    Decision,
    Delete,
    RecordEvent,
    Step,
    Wake,
    earliest,
    wait,
)
from stoker.core.kube.conditions import Finding, find_condition
from stoker.core.kube.kinds import APPLICATION
from stoker.core.kube.pods import Phase, Pod
from stoker.core.kube.times import after, seconds_between, spell_duration, spell_time


class Deadline(Struct, frozen=True):
    """If nothing changes by `at`, the run is stopped with this ending."""

    at: datetime
    awaited: str
    ending: RunEnd


def submission_warnings(
    launched: Launched, demand: Demand, policy: Policy
) -> tuple[RecordEvent, ...]:
    """What the user should know about a submission that went through."""
    warnings = list(launched.warnings)
    if policy.executors_counted_in_map and 0 < policy.executor_cap < demand.most:
        warnings.append(
            f"{demand.most} executors are requested but executorState lists at most "
            f"{policy.executor_cap}, so a client that counts them there never sees them all; "
            "raise --max-tracked-executor-per-app"
        )
    return tuple(RecordEvent("Warning", "SubmissionWarning", text) for text in warnings)


def next_deadline(case: Case, driver: Pod) -> Deadline | None:
    """The first of the start deadline and the readiness timeout that still applies."""
    status, policy = case.app.status, case.policy
    deadlines = []
    submitted, limit = status.last_submission_attempt_time, policy.driver_start_deadline
    if limit and submitted and status.application_state.state is State.SUBMITTED:
        reason = f"the driver did not start within {spell_duration(limit)}"
        ending = RunEnd(Outcome.FAILED, f"{reason}: {driver.obstacle or 'no reason given'}")
        deadlines.append(Deadline(after(submitted, limit), "the driver to start", ending))
    ready = find_condition(status.conditions, status_updates.PODS_READY)
    if ready and (at := ready_deadline(status, policy)):
        reason = f"pods were not ready within {spell_duration(policy.pods_ready_timeout)}"
        ending = RunEnd(Outcome.NOT_READY, f"{reason}: {ready.message}")
        deadlines.append(Deadline(at, "the pods to be ready", ending))
    return min(deadlines, key=lambda deadline: deadline.at, default=None)


def look_after_run(case: Case, driver: Pod, deadline: Deadline | None) -> Move:
    """Remove other runs' pods, raise memory limits, and wake for whatever is awaited."""
    case, resizes = _memory_limits(case)
    steps = (*remove_strays(case.own), *resizes)
    timer = AtRest() if deadline is None else _wait_for(deadline, case.now)
    if driver.meta.deletion_timestamp is None:
        return proceeding(case, Decision(steps, timer))
    # Someone else is deleting the driver. Its exit or its absence will be the verdict.
    forced = delete_pod(driver.meta, case.now, case.policy.force_delete_after)
    if forced.grace_seconds is not None:
        steps += (forced,)
    delay = poll_delay(driver.meta.deletion_timestamp, case.now)
    return doing(case, Decision(steps, wait(delay, waiting_for("driver pod", [driver.meta]))))


def _wait_for(deadline: Deadline, now: datetime) -> Wake:
    reason = f"waiting until {spell_time(deadline.at)} for {deadline.awaited}"
    return wait(seconds_between(now, deadline.at), reason)


def _memory_limits(case: Case) -> tuple[Case, tuple[Step, ...]]:
    status = case.app.status
    limit = status.ledger.demand.memory_limit
    if not limit or find_condition(status.conditions, status_updates.MEMORY_LIMIT_APPLIED):
        return case, ()
    container = executor_container(status)
    result = raise_limits(case.own.executors, container, limit, case.observed)
    if isinstance(result, Finding):
        refused = status_updates.noting(
            status, status_updates.MEMORY_LIMIT_APPLIED, result, case.now
        )
        return having(case, refused), ()
    return case, result


def tidy_after_run(case: Case, driver: Phase, waiting: Decision | None = None) -> Move:
    """Clean up after a run that has ended, and settle its executors' states."""
    status = case.app.status
    tidying, staying = clean_up(case.app, case.own, status.termination_time or case.now, case.now)
    made = tuple(
        each for each in status.ledger.made if not was_performed(case.observed, delete_made(each))
    )
    status = replace(status, ledger=replace(status.ledger, made=made))
    case = having(case, status_updates.tracked(status, staying, driver, case.policy, case.now))
    move = doing(case, waiting or Decision((), AtRest()))
    return Move(move.status, tidying.steps, earliest(move.wake, tidying.wake))


def expire(case: Case, move: Move) -> Move:
    """Add the time to live to a finished application's move."""
    app = case.app
    lifetime = app.time_to_live
    if lifetime is None and case.policy.default_time_to_live > 0:
        lifetime = case.policy.default_time_to_live
    if lifetime is None or app.status.termination_time is None:
        return move
    at = after(app.status.termination_time, lifetime)
    if case.now < at:
        timer = wait(seconds_between(case.now, at), f"its time to live ends at {spell_time(at)}")
        return replace(move, wake=earliest(move.wake, timer))
    # Guarded by the version, since an edit that the cache has not seen yet would revive it.
    delete = Delete(APPLICATION, app.meta.name, app.meta.uid, None, app.meta.resource_version)
    return Move(move.status, (*move.steps, delete), wait(1, "its time to live has ended"))
