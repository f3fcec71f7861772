"""Derives an application's events from the difference between its old and its new status."""

from collections.abc import Iterator
from typing import Literal

from stoker.core.api.causes import CauseClass
from stoker.core.api.status import (
    PODS_READY,
    RIGHT_SIZED,
    STALLED,
    Outcome,
    PastRun,
    State,
    Status,
    executor_container,
)
from stoker.core.application.executors.executor_tracking import death_class, executor_phase
from stoker.core.application.executors.readiness import BLOCKED, DRIVER_BLOCKED, NODE_NOT_READY
from stoker.core.application.failures.exits import format_failure
from stoker.core.application.failures.outcome import DRIVER_NOT_FOUND
from stoker.core.application.status.status_updates import (
    ANNOTATIONS_VALID,
    EXECUTORS_TRACKED,
    MEMORY_GROWN,
    PROBLEMS_OF_A_RUN,
    ended_run,
    why_run_ended,
)
from stoker.core.effects.steps import RecordEvent
from stoker.core.kube.conditions import find_condition
from stoker.core.kube.pods import Phase, Pod, stays

_NAMED = 10
_RERUN = "SparkApplicationPendingRerun"
# The reason and the message of the event for entering each state.
_OF_STATES = {
    State.SUBMITTED: ("SparkApplicationSubmitted", "run {run} submitted, with driver {driver}"),
    State.RUNNING: ("SparkDriverRunning", "driver {driver} is running"),
    State.UNKNOWN: ("SparkDriverUnknown", "the state of driver {driver} is unknown"),
    State.COMPLETED: ("SparkApplicationCompleted", "the application completed"),
    State.FAILED: ("SparkApplicationFailed", "{error}"),
    State.PENDING_RERUN: (_RERUN, "run {next} follows once this one is cleaned up and due"),
    State.INVALIDATING: (_RERUN, "an edit or a rerun request replaces run {run}"),
    State.SUSPENDING: ("SparkApplicationSuspending", "stopping the application"),
    State.SUSPENDED: ("SparkApplicationSuspended", "no pod is left"),
    State.RESUMING: ("SparkApplicationResuming", "resuming the application"),
}


def announce(old: Status, new: Status, executors: tuple[Pod, ...]) -> tuple[RecordEvent, ...]:
    run = ended_run(old, new)
    moved = new.application_state.state is not old.application_state.state
    events = (
        _of_lost_driver(run, old.driver_info.pod_name) if run else None,
        _of_stall(run, old) if run else None,
        _of_run(run, old.driver_info.pod_name) if run else None,
        _of_state(new) if moved else None,
        *_of_conditions(old, new),
        *_of_executors(old, new, executors),
    )
    return tuple(filter(None, events))


def _of_lost_driver(run: PastRun, driver: str) -> RecordEvent | None:
    lost = run.reason.startswith(DRIVER_NOT_FOUND)
    return (
        RecordEvent("Warning", "SparkDriverNotFound", f"driver {driver} is gone") if lost else None
    )


def _of_stall(run: PastRun, old: Status) -> RecordEvent | None:
    """Under a short timeout, a stall ends the run before the condition is ever written."""
    is_stall = run.cause and run.cause.class_ is CauseClass.STALLED
    is_new = is_stall and not find_condition(old.conditions, STALLED)
    return RecordEvent("Warning", STALLED, run.reason) if is_new else None


def _of_run(run: PastRun, driver: str) -> RecordEvent | None:
    match run.outcome:
        case Outcome.SUCCEEDED:
            return RecordEvent("Normal", "SparkDriverCompleted", f"driver {driver} completed")
        case Outcome.FAILED | Outcome.DISRUPTED:
            message = f"driver {driver}: {why_run_ended(run)}" if driver else why_run_ended(run)
            return RecordEvent("Warning", "SparkDriverFailed", message)
        case Outcome.REFUSED | Outcome.INVALID:
            return RecordEvent("Warning", "SparkApplicationSubmissionFailed", run.reason)
        case Outcome.NOT_READY:
            return RecordEvent("Warning", "PodsReadyTimeout", run.reason)
        case _:
            return None


def _of_state(status: Status) -> RecordEvent | None:
    state, run, driver = status.application_state, status.ledger.run, status.driver_info.pod_name
    if state.state not in _OF_STATES:
        return None
    reason, form = _OF_STATES[state.state]
    message = form.format(run=run, next=run + 1, driver=driver, error=state.error_message)
    is_bad = state.state in (State.UNKNOWN, State.FAILED)
    return RecordEvent("Warning" if is_bad else "Normal", reason, message)


def _of_conditions(old: Status, new: Status) -> Iterator[RecordEvent]:
    for condition in new.conditions:
        before = find_condition(old.conditions, condition.type)
        if before and (before.message == condition.message or before.type == EXECUTORS_TRACKED):
            continue
        if condition.type == PODS_READY and condition.reason == DRIVER_BLOCKED:
            yield RecordEvent("Warning", "SparkDriverPending", condition.message)
        elif condition.type == PODS_READY and condition.reason in BLOCKED:
            yield RecordEvent("Warning", "SparkExecutorPending", condition.message)
        elif condition.type == PODS_READY and condition.reason == NODE_NOT_READY:
            yield RecordEvent("Warning", NODE_NOT_READY, condition.message)
        elif condition.type in (MEMORY_GROWN, RIGHT_SIZED):
            yield RecordEvent("Normal", condition.type, condition.message)
        elif condition.type == STALLED:
            yield RecordEvent("Warning", STALLED, condition.message)
        elif condition.type in (*PROBLEMS_OF_A_RUN, ANNOTATIONS_VALID):
            yield RecordEvent("Warning", condition.reason, condition.message)


def _of_executors(old: Status, new: Status, executors: tuple[Pod, ...]) -> Iterator[RecordEvent]:
    """The events for executors whose phase changed. Those with the same change share one event."""
    pods, container = {pod.meta.name: pod for pod in executors}, executor_container(new)
    alike: dict[tuple[Phase, Literal["Normal", "Warning"], str], list[str]] = {}
    for name, phase in new.executor_state.items():
        if old.executor_state.get(name) != phase:
            alike.setdefault((phase, *_how(phase, pods.get(name), container)), []).append(name)
    for (phase, type, why), names in alike.items():
        more = f" and {len(names) - _NAMED} more" if names[_NAMED:] else ""
        several = f"executors {', '.join(names[:_NAMED])}{more} are"
        who = several if names[1:] else f"executor {names[0]} is"
        why = why.replace("it was", "they were") if names[1:] else why
        yield RecordEvent(type, f"SparkExecutor{phase.title()}", f"{who} {phase}{why}")


def _how(phase: Phase, pod: Pod | None, container: str) -> tuple[Literal["Normal", "Warning"], str]:
    if pod and phase is Phase.FAILED and executor_phase(pod, container) is phase:
        return "Warning", f": {format_failure(pod, container)}"
    # Spark deletes its executors as it scales down or stops.
    if pod and phase is Phase.UNKNOWN and not (stays(pod) or death_class(pod, container)):
        return "Normal", ": it was deleted"
    return "Warning" if phase in (Phase.FAILED, Phase.UNKNOWN) else "Normal", ""
