"""What needs a person's attention. `stoker list`, the dashboard and the alerts all go by this."""

from datetime import datetime

from msgspec.structs import astuple, replace

from stoker.core.api.application import Application, state_of
from stoker.core.api.causes import ExecutorDeaths, death_counts, format_deaths
from stoker.core.api.namespace_rules import NamespaceRules
from stoker.core.api.reports import LOOP, QueuePlace, Sign, Trouble
from stoker.core.api.status import ACTIVE, PODS_READY, WAITING, State, Status
from stoker.core.application.executors.readiness import BLOCKED, NODE_NOT_READY
from stoker.core.application.reports.queue_place import NO_ROOM
from stoker.core.application.reports.stall_cures import stall_in
from stoker.core.application.spark_policies.next_run import AWAITS_POLICY, AWAITS_VALID_POLICY
from stoker.core.application.status.completion import cause_of_last_run
from stoker.core.application.status.restore import AWAITING_STATUS, lacks_restored_status
from stoker.core.application.status.status_updates import SPEC_VALID
from stoker.core.kube.conditions import find_condition
from stoker.core.kube.restores import seconds_left_for_restore
from stoker.core.kube.times import seconds_between

RECOVERED_AFTER = 600
DYING = 5
"""This many dead executors are too many, for `RECOVERED_AFTER` seconds after the last."""

_POLICY = "SparkPolicy"
_AT_REST = (State.COMPLETED, State.SUSPENDED, State.SUSPENDING)


def application_trouble(app: Application, now: datetime) -> Trouble | None:
    """The gravest trouble that the status shows. Another manager reports its own troubles."""
    if app.other_manager:
        return None
    status, state = app.status, state_of(app)
    cause, message = cause_of_last_run(status), status.application_state.error_message
    if state is State.FAILED:
        return Trouble(Sign.FAILED, cause, message)
    if state in _AT_REST:
        return None
    if blocked := _waits_for_a_person(app, now):
        return blocked
    if _keeps_failing(status, now):
        last = status.runs[-1].cause
        message = f"the last {LOOP} runs failed: {last and last.message}"
        return Trouble(Sign.CRASH_LOOP, cause, message)
    if state in ACTIVE:
        return _with_stall(app, _of_live_run(status, now))
    return Trouble(Sign.RETRYING, cause, message) if cause and message else None


def held_by_bad_policy(app: Application, rules: NamespaceRules) -> Trouble | None:
    """A first run has no status to say so, but the policy has."""
    for policy in rules.policies if state_of(app) is State.NEW else ():
        for fault in (each for each in policy.status.conditions if each.status == "False"):
            message = f"{AWAITS_VALID_POLICY}SparkPolicy {policy.meta.name}: {fault.message}"
            return Trouble(Sign.BLOCKED, _POLICY, message)
    return None


def with_place(trouble: Trouble | None, place: QueuePlace | None) -> Trouble | None:
    """Waiting in the queue is a trouble only if the end of no run would free enough room."""
    if place and place.blocked and (trouble is None or trouble.sign is Sign.RETRYING):
        return Trouble(Sign.BLOCKED, NO_ROOM, place.reason)
    if place and trouble:
        return replace(trouble, message=f"{trouble.message}; {place.reason}")
    return trouble


def _waits_for_a_person(app: Application, now: datetime) -> Trouble | None:
    if lacks_restored_status(app) and not seconds_left_for_restore(app.meta, app.labels, now):
        return Trouble(Sign.BLOCKED, AWAITING_STATUS, "it was restored without its status")
    refused = find_condition(app.status.conditions, SPEC_VALID)
    if refused and state_of(app) not in ACTIVE:
        return Trouble(Sign.BLOCKED, refused.reason, refused.message)
    waiting = find_condition(app.status.conditions, WAITING)
    if waiting and waiting.message.startswith((AWAITS_POLICY, AWAITS_VALID_POLICY)):
        return Trouble(Sign.BLOCKED, _POLICY, waiting.message)
    return None


def _keeps_failing(status: Status, now: datetime) -> bool:
    """An edit restores the budgets, and so ends a loop."""
    ledger = status.ledger
    charged = sum(astuple(ledger.retries_used))
    failed = [run for run in status.runs[-LOOP:] if run.cause]
    live = status.application_state.state in ACTIVE
    recovered = live and seconds_between(ledger.running_since or now, now) >= RECOVERED_AFTER
    return min(charged, len(failed)) == LOOP and not recovered


def _with_stall(app: Application, of_pods: Trouble | None) -> Trouble | None:
    """A stall is the graver, and what is wrong with the pods often explains it."""
    if (stall := stall_in(app)) is None:
        return of_pods
    message = f"{stall.message}; {of_pods.message}" if of_pods else stall.message
    return Trouble(Sign.STALLED, stall.reason, message)


def _of_live_run(status: Status, now: datetime) -> Trouble | None:
    ready = find_condition(status.conditions, PODS_READY)
    if ready and ready.reason in (*BLOCKED, NODE_NOT_READY):
        return Trouble(Sign.BLOCKED, ready.reason, ready.message)
    return executors_dying(status.executor_deaths, status.ledger.last_death, now)


def executors_dying(
    deaths: ExecutorDeaths | None, last_death: datetime | None, now: datetime
) -> Trouble | None:
    """The trouble of a live driver, if many of its executors have died and one did lately."""
    counts = death_counts(deaths)
    quiet = seconds_between(last_death or now, now)
    if counts.total() < DYING or quiet >= RECOVERED_AFTER:
        return None
    message = f"executors keep dying: {format_deaths(deaths)}"
    return Trouble(Sign.EXECUTORS_DYING, max(counts, key=counts.__getitem__).value, message)
