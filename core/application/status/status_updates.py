"""What the status records at each moment of a run. Only `lifecycle` chooses the state."""

from collections.abc import Iterable
from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.annotations import RERUN, SECRET_CONF
from stoker.core.api.application import Application, defaults_of, next_size_of
from stoker.core.api.causes import CauseClass, RunCause
from stoker.core.api.defaults import to_store
from stoker.core.api.link_formats import LinkFormats
from stoker.core.api.measured import Measured, Progress
from stoker.core.api.python_packages import packages_in
from stoker.core.api.run_size import is_shrunk
from stoker.core.api.status import (
    FORMAT,
    PODS_READY,
    RIGHT_SIZED,
    STALLED,
    ApplicationState,
    CreatedObject,
    DriverInfo,
    ExecutorCounts,
    Ledger,
    Outcome,
    PastRun,
    RequestedExecutors,
    RetriesUsed,
    Status,
    UiSettings,
    driver_container,
    executor_container,
)
from stoker.core.api.usage import Usage
from stoker.core.application.executors.executor_deaths import with_deaths
from stoker.core.application.executors.executor_tracking import cap_finding, track_executors
from stoker.core.application.executors.readiness import (
    BLOCKED,
    NO_DRIVER,
    pods_ready,
    why_short,
    with_finding,
)
from stoker.core.application.failures.excerpts import excerpt
from stoker.core.application.failures.exits import EXIT_ON_OOM_OPTION
from stoker.core.application.failures.outcome import RunEnd, disruption_of
from stoker.core.application.policy import Policy, flags_to_record
from stoker.core.application.retries.retry import charge, policy_to_record
from stoker.core.application.sizing.repeats import is_repeated
from stoker.core.effects.steps import RecordEvent
from stoker.core.kube.conditions import LONGEST_MESSAGE, Finding, find_condition, with_condition
from stoker.core.kube.pods import Phase, Pod, container_of, phase_of, possible_time
from stoker.core.kube.problems import Invalid
from stoker.core.kube.times import seconds_between, stamp
from stoker.core.submission.run_ids import Run

KEPT_RUNS = 10
_OPENING = 100
NOTICED_WITHIN = 60
"""A run that has no `noticed` was noticed within this many seconds of its `end`."""

SPEC_VALID = "SpecValid"
ANNOTATIONS_VALID = "AnnotationsValid"
EXECUTORS_TRACKED = "ExecutorsTracked"
MEMORY_LIMIT_APPLIED = "MemoryLimitApplied"
MEMORY_GROWN = "MemoryGrown"
MEMORY_CAN_GROW = "MemoryCanGrow"
OBJECTS_CREATED = "ObjectsCreated"
EXECUTOR_STATE_FITS = "ExecutorStateFits"
PROBLEMS_OF_A_RUN = (
    EXECUTORS_TRACKED,
    EXECUTOR_STATE_FITS,
    OBJECTS_CREATED,
    MEMORY_LIMIT_APPLIED,
    MEMORY_CAN_GROW,
    SPEC_VALID,
)
"""The conditions that are announced as warnings, and that the next submission removes."""

# The cause of a run that Stoker ended itself, where there is no exit or log to look at.
_OWN_CAUSES = {
    Outcome.FAILED: CauseClass.NOT_STARTED,
    Outcome.NOT_READY: CauseClass.NOT_READY,
    Outcome.REFUSED: CauseClass.REFUSED,
    Outcome.INVALID: CauseClass.INVALID_SPEC,
}


def status_with_condition(
    status: Status, type: str, finding: Finding | None, now: datetime
) -> Status:
    if finding is None and not find_condition(status.conditions, type):
        return status
    return replace(status, conditions=with_condition(status.conditions, type, finding, now))


def annotations_finding(policy: Policy) -> Finding | None:
    """What `AnnotationsValid` says, if an annotation could not be read."""
    problems = policy.problems
    return Finding(False, "InvalidAnnotation", f"{Invalid(problems)}") if problems else None


def submission_warnings(warnings: Iterable[str]) -> tuple[RecordEvent, ...]:
    return tuple(RecordEvent("Warning", "SubmissionWarning", text) for text in warnings)


def attempted(
    app: Application, run: Run, created: tuple[CreatedObject, ...], policy: Policy, now: datetime
) -> Status:
    """The status for a new submission. The history, retry counters and settings carry over."""
    old, chosen = app.status, next_size_of(app)
    conditions = tuple(each for each in old.conditions if each.type not in PROBLEMS_OF_A_RUN)
    sized = Finding(is_shrunk(chosen.resized), chosen.reason, chosen.message) if chosen else None
    return Status(
        application_state=ApplicationState(old.application_state.state),
        last_submission_attempt_time=stamp(now),
        execution_attempts=old.execution_attempts,
        submission_attempts=old.ledger.retries_used.refusals + 1,
        conditions=with_condition(conditions, RIGHT_SIZED, sized, now),
        runs=old.runs,
        ledger=Ledger(
            format=FORMAT,
            run=run.number,
            fingerprint=run.fingerprint,
            rerun_token=app.annotations.get(RERUN, old.ledger.rerun_token),
            flags=flags_to_record(policy),
            restart_policy=policy_to_record(app, run),
            annotations=old.ledger.annotations,
            defaults=to_store(defaults_of(app)),
            retries_used=old.ledger.retries_used,
            salt=old.ledger.salt,
            grown=old.ledger.grown,
            secret_conf=SECRET_CONF in app.annotations,
            exits_on_oom=EXIT_ON_OOM_OPTION.encode() in app.spec,
            created=created,
            resized=chosen.resized if chosen else None,
            links=_links(policy),
        ),
    )


def _links(policy: Policy) -> LinkFormats | None:
    return None if policy.links == LinkFormats() else policy.links


def submitted(status: Status, run: Run, requested: RequestedExecutors, driver: Pod) -> Status:
    """Records that the driver exists. The submission time is when the pod was created."""
    times = (driver.meta.creation_timestamp, status.last_submission_attempt_time)
    return replace(
        status,
        last_submission_attempt_time=min(filter(None, times)),
        driver_info=DriverInfo(pod_name=driver.meta.name),
        spark_application_id=run.application_id,
        submission_id=run.submission_id,
        execution_attempts=status.execution_attempts + 1,
        ledger=replace(
            status.ledger,
            retries_used=replace(status.ledger.retries_used, refusals=0),
            requested=requested,
            driver_uid=driver.meta.uid,
        ),
    )


def with_ui(status: Status, ui: UiSettings) -> Status:
    """Records the run's web UI settings, which also depend on the operator's Spark defaults."""
    return replace(status, ledger=replace(status.ledger, ui=None if ui == UiSettings() else ui))


def with_objects(
    status: Status,
    info: DriverInfo,
    created: tuple[CreatedObject, ...],
    missing: str | None,
    now: datetime,
) -> Status:
    """Records the run's other objects. `missing` says why some do not exist yet."""
    finding = Finding(False, "CreationFailing", missing) if missing else None
    ledger = replace(status.ledger, created=created, incomplete=bool(missing))
    status = replace(status, driver_info=info, ledger=ledger)
    return status_with_condition(status, OBJECTS_CREATED, finding, now)


def with_pods(
    status: Status, driver: Pod, executors: tuple[Pod, ...], policy: Policy, now: datetime
) -> Status:
    """Updates the status of a running run from its driver and executor pods."""
    before = status
    status = with_packages(with_deaths(status, driver, executors), driver)
    ledger, container = status.ledger, driver_container(status)
    ready = pods_ready(
        with_finding(driver, ledger.pod_check),
        (with_finding(pod, ledger.pod_check) for pod in executors),
        ledger.requested.executors,
        container,
        executor_container(status),
    )
    running = phase_of(driver, container) is Phase.RUNNING
    reported = possible_time(driver, container_of(driver, container).started_at, now)
    started = (reported or stamp(now)) if running else None
    ledger = replace(
        ledger,
        driver_uid=driver.meta.uid,
        running_since=ledger.running_since or started,
        was_ready=ledger.was_ready or ready.holds,
        disruption=disruption_of(driver)[:LONGEST_MESSAGE],
        asked_to_stop=ledger.asked_to_stop
        or (None if driver.unreachable else driver.asked_to_stop),
    )
    status = with_executors(replace(status, ledger=ledger), executors, Phase.RUNNING, policy, now)
    ready = why_short(ready, before, status)
    # `kubectl get` prints `errorMessage` in a column, so the readiness message is copied there.
    message = ready.message[:LONGEST_MESSAGE] if ready.reason in BLOCKED else ""
    state = ApplicationState(status.application_state.state, message)
    return status_with_condition(replace(status, application_state=state), PODS_READY, ready, now)


def with_packages(status: Status, driver: Pod | None) -> Status:
    """Records the Python packages that the driver's init container has installed."""
    if not (driver and driver.installed) or status.ledger.python_packages:
        return status
    ledger = replace(status.ledger, python_packages=packages_in(driver.installed))
    return replace(status, ledger=ledger)


def with_executors(
    status: Status, executors: Iterable[Pod], driver: Phase, policy: Policy, now: datetime
) -> Status:
    cap = policy.executor_cap
    seen = track_executors(
        status.executor_state, executors, driver, cap, executor_container(status)
    )
    status = replace(
        status, executor_state=seen.states, executors=ExecutorCounts(seen.pending, seen.running)
    )
    # The condition appears on the first overflow and then stays, so a run warns only once.
    if seen.dropped_live or find_condition(status.conditions, EXECUTORS_TRACKED):
        return status_with_condition(status, EXECUTORS_TRACKED, cap_finding(seen, cap), now)
    return status


def ended(
    status: Status,
    run_end: RunEnd,
    usage: Usage | None,
    policy: Policy,
    now: datetime,
    measured: Measured | None = None,
) -> Status:
    """Adds the run to the history, and counts it against its retries."""
    ledger = replace(status.ledger, running_since=status.ledger.running_since or run_end.started)
    end = run_end.at or stamp(now)
    lasted = run_end.lasted
    if lasted is None:
        lasted = seconds_between(ledger.running_since or now, now)
    retries_used, outcome = charge(ledger.retries_used, run_end.outcome, lasted, policy)
    run = PastRun(
        number=ledger.run,
        start=status.last_submission_attempt_time or end,
        end=end,
        outcome=outcome,
        reason=run_end.reason[:LONGEST_MESSAGE],
        cause=_cause_of(run_end),
        executor_deaths=status.executor_deaths,
        usage=usage,
        spark_application_id=status.spark_application_id,
        driver_pod_name=status.driver_info.pod_name,
        noticed=noticed_at(end, now),
        measured=measured,
        resized=ledger.resized,
        python_packages=ledger.python_packages,
    )
    retries_used = ledger.retries_used if is_repeated(run) else retries_used
    blameless = outcome in (Outcome.SUSPENDED, Outcome.RESTARTED)
    message = "" if blameless else why_run_ended(run)
    status = replace(
        status,
        application_state=ApplicationState(status.application_state.state, message),
        termination_time=None if blameless else stamp(now),
        runs=(*status.runs, run)[-KEPT_RUNS:],
        progress=_last_progress(status.progress, outcome),
        ledger=replace(
            ledger,
            retries_used=retries_used,
            links=_links(policy),
            ui=None,
            incomplete=False,
            counted_deaths=None,
            pod_check=None,
            running_usage=None,
            sampled=None,
            progress_at=None,
            sizing=None,
            resized=None,
            python_packages=None,
        ),
    )
    status = status_with_condition(status, STALLED, None, now)
    status = status_with_condition(status, OBJECTS_CREATED, None, now)
    return status_with_condition(status, PODS_READY, NO_DRIVER, now)


def _last_progress(progress: Progress | None, outcome: Outcome) -> Progress | None:
    """The samples miss a run's last tasks, so a run that succeeded would look unfinished."""
    if progress is None or outcome is Outcome.SUCCEEDED:
        return None
    return replace(progress, active_tasks=0, active_stages=0, active_jobs=0)


def noticed_at(end: datetime, now: datetime) -> datetime | None:
    return stamp(now) if abs(seconds_between(end, now)) > NOTICED_WITHIN else None


def _cause_of(end: RunEnd) -> RunCause | None:
    own = _OWN_CAUSES.get(end.outcome)
    cause = end.cause or (RunCause(class_=own) if own else None)
    return cause and replace(cause, message=cause.message or excerpt(end.reason))


def why_run_ended(run: PastRun) -> str:
    """The run's reason, worded as Kubeflow does, plus the cause's message if that adds to it."""
    more = run.cause.message if run.cause else ""
    # Either may have been cut short, so their beginnings are compared.
    told = more[:_OPENING] in excerpt(run.reason, LONGEST_MESSAGE)
    return run.reason if told else f"{run.reason}; {more}"


def with_retries_reset(status: Status) -> Status:
    """Resets the attempt and retry counters, as an edit does."""
    return replace(
        status,
        application_state=ApplicationState(status.application_state.state),
        termination_time=None,
        execution_attempts=0,
        submission_attempts=0,
        ledger=replace(status.ledger, retries_used=RetriesUsed()),
    )


def with_created(status: Status, more: tuple[CreatedObject, ...]) -> Status:
    """Adds these objects to those that the ledger lists for deletion at teardown."""
    created = tuple(dict.fromkeys((*status.ledger.created, *more)))
    return replace(status, ledger=replace(status.ledger, created=created))


def stopping(status: Status, now: datetime) -> Status:
    """Records that Stoker is stopping the run, and clears the executors' states."""
    ledger = replace(status.ledger, stopped_at=status.ledger.stopped_at or stamp(now))
    return replace(status, executor_state={}, executors=ExecutorCounts(), ledger=ledger)


def without_objects(status: Status) -> Status:
    """Clears the references to the run's objects, once they have all been deleted."""
    return replace(
        status,
        driver_info=DriverInfo(),
        spark_application_id="",
        ledger=replace(status.ledger, created=()),
    )


def ended_run(old: Status, new: Status) -> PastRun | None:
    """The run whose end the new status records, if the old one did not."""
    return new.runs[-1] if new.runs and new.runs[-1:] != old.runs[-1:] else None
