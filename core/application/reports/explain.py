"""An application's situation in words, from the same decision that the operator would make."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.application import Application, state_of
from stoker.core.api.causes import ExecutorDeaths, format_deaths
from stoker.core.api.link_formats import LinkFormats
from stoker.core.api.measured import Progress
from stoker.core.api.python_packages import PythonPackages, format_packages
from stoker.core.api.reports import (
    SHOWN_EVENTS,
    Diagnosis,
    Explanation,
    Fact,
    QueuePlace,
    memory_facts,
    titled,
)
from stoker.core.api.status import (
    ACTIVE,
    PODS_READY,
    RIGHT_SIZED,
    WAITING,
    Outcome,
    PastRun,
    State,
    Status,
)
from stoker.core.api.usage import GrownMemory, Usage, format_usage
from stoker.core.application.embedding import decider
from stoker.core.application.policy import policy_for, recorded_flags
from stoker.core.application.reports.diagnosis import diagnose
from stoker.core.application.reports.leases import NOT_TAKEN, lapsed_lease, why_not_taken
from stoker.core.application.reports.links import RunLinks, links_of, spark_ui_of
from stoker.core.application.reports.measurement import (
    Advice,
    Measurement,
    advice_after,
    advice_facts,
    measurement_facts,
    measurement_of,
)
from stoker.core.application.reports.other_manager import left_to_manager
from stoker.core.application.reports.queue_place import causes_of_place, certain_place, place_of
from stoker.core.application.reports.stall_cures import stall_in
from stoker.core.application.reports.tasks import progress_facts, why_no_samples
from stoker.core.application.retries.memory_growth import grew_after, has_grown_for
from stoker.core.application.retries.retry import restart_policy_of, retries_left
from stoker.core.application.starting.ownership import owned_by
from stoker.core.application.starting.queueing import IN_QUEUE, QUEUED
from stoker.core.application.status.restore import lacks_restored_status
from stoker.core.application.status.status_repair import with_possible_state
from stoker.core.application.status.status_updates import ended_run, why_run_ended
from stoker.core.application.status.usage import live_usage
from stoker.core.application.stopping.finalizer import RELEASING
from stoker.core.effects.observed import Observed, was_performed
from stoker.core.effects.pass_results import STEP_FAILING
from stoker.core.effects.steps import (
    AtRest,
    Create,
    Decision,
    Delete,
    DryRun,
    Patch,
    PatchSelf,
    Read,
    ReadAll,
    RecordEvent,
    RemoveFinalizer,
    Step,
    Wait,
    WriteStatus,
    ask,
    step_key,
)
from stoker.core.kube.conditions import Condition, find_condition
from stoker.core.kube.decoding import Time, decode
from stoker.core.kube.events import Event
from stoker.core.kube.kinds import Json
from stoker.core.kube.leases import Lease
from stoker.core.kube.pods import Phase
from stoker.core.kube.times import after, format_duration, format_time, seconds_between, stamp
from stoker.core.submission.checks.defaults import INVALID_DEFAULTS

NO_FORMATS = LinkFormats()
_NOTHING_READ = Observed()
_FINISHED = (State.COMPLETED, State.FAILED)
_NO_WARNINGS = (PODS_READY, RIGHT_SIZED)
_RECENT = 360
"""The operator repeats an event about a lasting obstacle more often than this."""
_OBSTACLES = (
    "StepRefused",
    "StatusPruned",
    "SubmissionHeld",
    WAITING,
    STEP_FAILING,
    INVALID_DEFAULTS,
)


class ExecutorSummary(Struct, frozen=True):
    requested: int
    running: int
    pending: int
    states: Mapping[str, Phase]
    deaths: ExecutorDeaths | None = None


class ApplicationExplanation(Explanation, frozen=True, kw_only=True):
    """What `stoker explain` prints for an application."""

    next_look: Time | None
    retries_left: int | None
    """None means that there is no limit."""
    executors: ExecutorSummary
    warnings: tuple[Condition, ...]
    runs: tuple[PastRun, ...]
    usage: Usage | None = None
    """What the live run has used so far."""
    grown: GrownMemory | None = None
    spark_ui: str = ""
    """The URL of the live UI's Ingress or HTTPRoute."""
    links: tuple[RunLinks, ...] = ()
    """Of the runs that have any."""
    progress: Progress | None = None
    """Of the live run, or of a last run that did not succeed."""
    unsampled: str = ""
    """Why the running driver gives no samples."""
    measurement: Measurement | None = None
    advice: Advice | None = None
    right_sized: Condition | None = None
    python_packages: PythonPackages | None = None
    """Of the live run, or else of the last."""

    def stored_error(self) -> str:
        cause = self.runs[-1].cause if self.runs and self.state not in ACTIVE else None
        return cause.message if cause and self.causes else ""

    def ran_out(self) -> bool:
        """Whether the last run had the grown sizes, and they were too small."""
        if not (self.grown and self.runs and (cause := self.runs[-1].cause)):
            return False
        grew_again = grew_after(self.grown, self.runs[-1], self.name)
        return has_grown_for(self.grown, cause.class_) and not grew_again

    def facts(self) -> Iterator[Fact]:
        yield from (("Warning", warning.message) for warning in self.warnings)
        yield from memory_facts(self.grown, "spec", self.ran_out())
        look = f" (looks again by {format_time(self.next_look)})" if self.next_look else ""
        yield "Next", self.next + look
        yield "Retries", "no limit" if self.retries_left is None else f"{self.retries_left} left"
        counts = self.executors
        yield (
            "Executors",
            f"{counts.running} running, {counts.pending} pending, {counts.requested} requested"
            + (f"; died: {format_deaths(counts.deaths)}" if counts.deaths else ""),
        )
        yield from progress_facts(self.progress, self.unsampled)
        last = self.runs[-1] if self.runs else None
        if self.usage:
            yield "Usage", f"so far: {format_usage(self.usage)}"
        elif last and last.usage:
            yield "Usage", f"run {last.number}: {format_usage(last.usage)}"
        if self.python_packages:
            yield "Packages", format_packages(self.python_packages)
        if sized := self.right_sized:
            yield from titled(RIGHT_SIZED, f"{sized.reason}: {sized.message}".splitlines())
        yield from measurement_facts(self.measurement)
        yield from advice_facts(self.advice, "spec")
        spans = ((run, f"{format_time(run.start)} to {format_time(run.end)}") for run in self.runs)
        lines = (
            f"{run.number}  {span}  {run.outcome}  {self.brief(why_run_ended(run))}"
            for run, span in spans
        )
        yield from titled("Runs", lines)
        yield from titled("Spark UI", filter(None, [self.spark_ui]))
        yield from titled("History", (f"{r.number}  {r.history}" for r in self.links if r.history))
        yield from titled("Logs", (f"{r.number}  {r.logs}" for r in self.links if r.logs))


def reads_first(
    decide: Callable[[Application, Observed, datetime], Decision],
) -> Callable[[Application, Observed, datetime], Decision]:
    """`decide` for a pass that stops at its first write: it has every read answered before."""

    def deciding(app: Application, observed: Observed, now: datetime) -> Decision:
        decision = decide(app, observed, now)
        reads = (step for step in decision.steps if isinstance(step, Read | ReadAll))
        unanswered = [read for read in reads if not was_performed(observed, read)]
        return ask(*unanswered) if unanswered else decision

    return deciding


def decision_from_lists(app: Application, observed: Observed, now: datetime) -> Decision:
    """What the operator would do next, if every read found only what has been listed already."""
    decide = decider(recorded_flags(app.status))
    while True:
        decision = decide(app, observed, now)
        reads = {step_key(step) for step in decision.steps if isinstance(step, Read | ReadAll)}
        if reads <= observed.performed.keys():
            return decision
        observed = replace(observed, performed={**observed.performed, **dict.fromkeys(reads)})


def is_due(app: Application, decision: Decision, observed: Observed = _NOTHING_READ) -> bool:
    """Whether an operator would by now have changed the application's state or made its driver.

    A client decides with no quotas, so only `observed.places` shows that a run has to wait.
    """
    return not certain_place(app, observed) and any(
        isinstance(step, Create | PatchSelf)
        or (isinstance(step, WriteStatus) and _state_in(step) != state_of(app))
        for step in decision.steps
    )


def explain(
    app: Application,
    observed: Observed,
    decision: Decision,
    events: Sequence[Event],
    driver_log: str,
    now: datetime,
    leases: Sequence[Lease] = (),
    links: LinkFormats = NO_FORMATS,
) -> ApplicationExplanation:
    """`decision` has the steps that remain after all reads. The operator has had time for them."""
    status, wake, repaired = app.status, _wait_in(app, decision), with_possible_state(app)
    recent = [e for e in events if seconds_between(e.last_timestamp or now, now) < _RECENT]
    hindered = [e for e in recent if e.reason in _OBSTACLES and IN_QUEUE not in e.message]
    place = _place_despite(place_of(app, observed), hindered, events, now)
    obstacles = [e.message for e in hindered if is_due(app, decision) and not place]
    unexplained = is_due(app, decision) and not (obstacles or status.ledger.incomplete)
    late: tuple[Diagnosis, ...] = (
        (why_not_taken(app.meta.namespace, leases, now),) if unexplained else ()
    )
    if place:
        late = _causes_in_queue(app, place, late, leases, now)
    own = owned_by(app, observed)
    counts, ui, measurement = status.executors, spark_ui_of(app), measurement_of(app)
    has_ended = status.runs and state_of(app) not in ACTIVE
    said = ApplicationExplanation(
        name=app.meta.name,
        namespace=app.meta.namespace,
        state=state_of(repaired).value or "NEW",
        why=obstacles[-1] if obstacles else _why(repaired),
        next=_next(app, decision),
        next_look=stamp(after(now, wake.seconds)) if wake else None,
        retries_left=retries_left(status.ledger.retries_used, restart_policy_of(app)),
        executors=ExecutorSummary(
            status.ledger.requested.executors,
            counts.running,
            counts.pending,
            status.executor_state,
            status.executor_deaths,
        ),
        causes=late + diagnose(app, own, now, obstacles, driver_log, observed),
        warnings=tuple(
            c for c in status.conditions if c.status == "False" and c.type not in _NO_WARNINGS
        ),
        runs=status.runs,
        events=tuple(events[-SHOWN_EVENTS:]),
        usage=live_usage(app, observed, now),
        grown=status.ledger.grown,
        spark_ui=ui.route if ui else "",
        links=tuple(run for run in links_of(app, links, now) if run.history or run.logs),
        progress=status.progress,
        unsampled=why_no_samples(app, own.driver),
        measurement=measurement,
        advice=None if status.ledger.grown else advice_after(measurement),
        right_sized=find_condition(status.conditions, RIGHT_SIZED),
        python_packages=(status.runs[-1] if has_ended else status.ledger).python_packages,
    )
    if place:
        why = "; ".join(filter(None, (status.application_state.error_message, place.reason)))
        said = replace(said, why=why, next="create its driver when its turn comes", next_look=None)
    return _of_other_manager(app, said) if app.other_manager else said


def _place_despite(
    place: QueuePlace | None, obstacles: Sequence[Event], events: Sequence[Event], now: datetime
) -> QueuePlace | None:
    """A run that has met another obstacle since it was last queued has been admitted."""
    queued = [e.last_timestamp or now for e in events if e.reason == QUEUED]
    later = (e for e in obstacles if all((e.last_timestamp or now) > each for each in queued))
    return None if place and not place.current and any(later) else place


def _causes_in_queue(
    app: Application,
    place: QueuePlace,
    late: tuple[Diagnosis, ...],
    leases: Sequence[Lease],
    now: datetime,
) -> tuple[Diagnosis, ...]:
    """No step is due for a run that waits. But no queue moves without an operator."""
    namespace = app.meta.namespace
    if not place.certain:
        return tuple(
            replace(each, evidence=f"unless it is queued, {each.evidence}")
            if each.cause == NOT_TAKEN
            else each
            for each in late
        )
    return (
        *filter(None, [lapsed_lease(namespace, leases, now)]),
        *causes_of_place(place, namespace),
    )


def _of_other_manager(app: Application, said: ApplicationExplanation) -> ApplicationExplanation:
    """The status is the manager's, and tells of pods in another cluster, so Stoker has no cure."""
    reasons = left_to_manager(app), app.status.application_state.error_message
    return replace(
        said,
        state=state_of(app).value or "NEW",
        why="; ".join(filter(None, reasons)),
        next=f"nothing; {app.other_manager} runs it and writes its status",
        causes=(),
        links=(),
    )


def _wait_in(app: Application, decision: Decision) -> Wait | None:
    """What the operator waits for. The short wait to release a finished driver concerns nobody."""
    wake = decision.wake
    if isinstance(wake, AtRest) or (wake.reason == RELEASING and state_of(app) in _FINISHED):
        return None
    return wake


def _why(app: Application) -> str:
    status, state = app.status, state_of(app)
    if app.meta.deletion_timestamp:
        return "it is being deleted"
    if problem := app.status_problem:
        return f"its status was changed to something that cannot be true: {problem}"
    if state is State.COMPLETED:
        return "the driver exited with code 0"
    if lacks_restored_status(app):
        return "it was restored from a backup without its status, and may have run already"
    if state in (State.NEW, State.SUSPENDED):
        return "spec.suspend is true" if app.suspend else "it has not been submitted yet"
    conditions = [WAITING, PODS_READY] if state in ACTIVE else [WAITING]
    said = (find_condition(status.conditions, each) for each in conditions)
    reasons = [status.application_state.error_message, *(each.message for each in said if each)]
    if stall_in(app):
        reasons.insert(0, "it has stalled")
    if state in ACTIVE and status.executor_deaths:
        reasons.append(f"executors have died: {format_deaths(status.executor_deaths)}")
    return "; ".join(filter(None, dict.fromkeys(reasons))) or "the operator has recorded no reason"


def _next(app: Application, decision: Decision) -> str:
    actions = dict.fromkeys(filter(None, (_action(app, step) for step in decision.steps)))
    if actions:
        return ", ".join(list(actions)[:3]) + (", …" if len(actions) > 3 else "")
    if wake := _wait_in(app, decision):
        return wake.reason
    if state_of(app) in _FINISHED and app.time_to_live is not None:
        return "delete it once its timeToLiveSeconds have passed"
    if state_of(app) in ACTIVE:
        timeout = policy_for(app, recorded_flags(app.status)).stall_timeout
        stops = f", or it has stalled for its stall-timeout of {format_duration(timeout)}"
        return "nothing until a pod or the spec changes" + stops * bool(timeout)
    return "nothing until it is resumed" if app.suspend else "nothing, unless it is edited or rerun"


def _state_in(write: WriteStatus) -> str:
    return str(write.status["applicationState"].get("state", ""))


def _is_rejection(app: Application, status: Json) -> bool:
    run = ended_run(app.status, decode(status, Status).value_or(app.status))
    return run is not None and run.outcome is Outcome.INVALID


def _action(app: Application, step: Step) -> str:
    match step:
        case WriteStatus(status) if _is_rejection(app, status):
            return "record it as invalid, unless the operator's own defaults supply what it lacks"
        case WriteStatus():
            return f"record {_state_in(step)}" if _state_in(step) != state_of(app) else ""
        case PatchSelf(patch):
            return "store the default sizes in the spec" if "spec" in patch else ""
        case RemoveFinalizer(_, name):
            return f"remove the finalizer from Pod {name}"
        case Create(kind, name) | Delete(kind, name) | Patch(kind, name):
            return f"{type(step).__name__.lower()} {kind.kind} {name}"
        case Read() | ReadAll() | DryRun() | RecordEvent():
            return ""
        case _:
            assert_never(step)
