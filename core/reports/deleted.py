"""Applications that no longer exist, as their namespace's record has them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from stoker.core.api.application import Application, state_of
from stoker.core.api.causes import CauseClass, RunCause
from stoker.core.api.link_formats import LinkFormats
from stoker.core.api.record import DELETED, Record, RecordedRun
from stoker.core.api.reports import Diagnosis, Explanation, Fact, Sign, Trouble, titled
from stoker.core.api.status import FINISHED, Outcome, State
from stoker.core.api.usage import Usage, format_usage, total_of
from stoker.core.application.kind import APPLICATIONS
from stoker.core.application.reports.diagnosis import of_cause
from stoker.core.application.reports.links import RunLinks, links_of_recorded
from stoker.core.application.reports.measurement import (
    Advice,
    Measurement,
    advice_after,
    advice_facts,
    measurement_facts,
    measurement_of_run,
)
from stoker.core.effects.observed import Observed
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.frozen import EMPTY
from stoker.core.kube.kinds import APPLICATION
from stoker.core.kube.objects import Labels, Meta
from stoker.core.kube.times import before, format_time
from stoker.core.namespace.record_days import KEPT_DAYS
from stoker.core.namespace.record_entries import as_deleted
from stoker.core.namespace.record_keeping import FAILURES, KEPT_RUNS
from stoker.core.reports.records import BEHIND_AFTER, Records, some_of
from stoker.core.subject_kind import SubjectKind
from stoker.core.subjects import KINDS

SCHEDULED, SERVED = "schedule/", "server/"
"""How the job of a schedule's runs starts, and that of a Connect server."""
_STATES: dict[str, str] = {
    **dict.fromkeys(FAILURES, State.FAILED.value),
    Outcome.SUCCEEDED: State.COMPLETED.value,
    Outcome.SUSPENDED: State.SUSPENDED.value,
}
_WHY: dict[str, str] = {
    Outcome.SUCCEEDED: "the driver exited with code 0",
    DELETED: "it was deleted while it ran",
}
_CLASSES = {each.value: each for each in CauseClass}
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class DeletedApplication(Subject, frozen=True, kw_only=True):
    """It has no labels, spec or status. Its first known run's start stands for its creation."""

    kind = APPLICATION
    runs: tuple[RecordedRun, ...]
    earlier: int
    """How many applications in the record had its name before it."""


class DeletedExplanation(Explanation, frozen=True, kw_only=True):
    """What `stoker explain` prints for a deleted application."""

    deleted: bool = True
    job: str
    runs: tuple[RecordedRun, ...]
    usage: Usage
    """Of all these runs."""
    links: tuple[RunLinks, ...]
    """Of the runs that have any."""
    earlier: int
    """How many applications in the record had its name before it."""
    measurement: Measurement | None = None
    advice: Advice | None = None

    def stored_error(self) -> str:
        return self.runs[-1].message if self.causes else ""

    def facts(self) -> Iterator[Fact]:
        yield "Next", self.next
        yield "Job", self.job
        yield "Usage", format_usage(self.usage)
        yield from measurement_facts(self.measurement)
        yield from advice_facts(self.advice, "spec")
        lines = (
            f"{run.number}  {format_time(run.start)} to {format_time(run.end)}  {run.outcome}  "
            + ": ".join(filter(None, (run.cause, self.brief(run.message))))
            for run in self.runs
        )
        yield from titled("Runs", lines)
        if self.earlier:
            see = f"`stoker list --since {KEPT_DAYS}d` shows how each ended"
            yield "Earlier", f"{self.earlier} more had this name; {see}"
        history = [f"{each.number}  {each.history}" for each in self.links if each.history]
        if not history and (spark_id := self.runs[-1].spark_application_id):
            history = [f"Spark's ID was {spark_id}; --history-url-format makes a link of it"]
        yield from titled("History", history)
        yield from titled("Logs", (f"{r.number}  {r.logs}" for r in self.links if r.logs))


def _state(app: DeletedApplication) -> str:
    return _STATES.get(app.runs[-1].outcome, DELETED)


def _trouble(app: DeletedApplication, now: datetime) -> Trouble | None:
    last = app.runs[-1]
    return Trouble(Sign.FAILED, last.cause, last.message) if last.outcome in FAILURES else None


_ANY: SubjectKind[Any] = APPLICATIONS
_DELETED = replace(
    _ANY,
    state=_state,
    trouble=_trouble,
    note=lambda app: _WHY[DELETED] if app.runs[-1].outcome == DELETED else "",
    running_executors=lambda app, observed: 0,
    usage=lambda app, observed, now: total_of(run.usage for run in app.runs),
)


def kind_of(subject: Subject) -> SubjectKind[Any]:
    """What a list asks for the subject's state, trouble and usage."""
    return _DELETED if isinstance(subject, DeletedApplication) else KINDS[subject.kind]


def belongs_to(run: RecordedRun, app: Application | None) -> bool:
    """Whether the run is of this application, and not of an earlier one with its name."""
    if app is None or run.outcome == DELETED:
        return False
    # An application that was restored from a backup is younger than its runs.
    status, created = app.status, app.meta.creation_timestamp
    return (
        (created is not None and run.start >= created)
        or any((each.number, each.start) == (run.number, run.start) for each in status.runs)
        or (run.number, run.start) == (status.ledger.run, status.last_submission_attempt_time)
    )


def deleted_applications(
    records: Records,
    subjects: Iterable[Subject],
    now: datetime,
    start: datetime | None = None,
    name: str = "",
) -> list[DeletedApplication]:
    """Those whose last run ended at `start` or later. A name may have been used several times."""
    apps, found = _by_name(subjects), []
    for namespace, stored in records.stored.items():
        runs = (
            run
            for run in _runs_in(stored.record, now)
            if name in ("", run.name) and not belongs_to(run, apps.get((namespace, run.name)))
        )
        earlier: Counter[str] = Counter()
        for some in sorted(_by_application(runs), key=lambda some: some[-1].end):
            if not start or some[-1].end >= start:
                found.append(_deleted(namespace, some, earlier[some[0].name]))
            earlier[some[0].name] += 1
    return found


def _by_name(subjects: Iterable[Subject]) -> dict[tuple[str, str], Application]:
    return {(s.meta.namespace, s.meta.name): s for s in subjects if isinstance(s, Application)}


def _runs_in(record: Record, now: datetime) -> Iterator[RecordedRun]:
    """A live run's application may have been deleted while no operator ran. That of a young one
    may instead be too new for the reader's list."""
    old = before(now, BEHIND_AFTER)
    live = (run for run in record.counted.live.values() if run.start < old)
    return (run for run in (*record.runs, *live) if not run.job.startswith(SERVED))


def _by_application(runs: Iterable[RecordedRun]) -> Iterator[list[RecordedRun]]:
    """Each application numbers its runs from 1."""
    latest: dict[str, list[RecordedRun]] = {}
    for run in runs:
        earlier = latest.get(run.name)
        if earlier and (earlier[-1].number >= run.number or earlier[-1].outcome == DELETED):
            yield latest.pop(run.name)
        latest.setdefault(run.name, []).append(run if run.outcome else as_deleted(run))
    yield from latest.values()


def _deleted(namespace: str, runs: Sequence[RecordedRun], earlier: int) -> DeletedApplication:
    first = runs[0]
    schedule = first.job.removeprefix(SCHEDULED) if first.job.startswith(SCHEDULED) else ""
    meta = Meta(
        name=first.name,
        namespace=namespace,
        creation_timestamp=first.start,
        labels=Labels(schedule_name=schedule),
    )
    return DeletedApplication(
        meta=meta,
        labels=EMPTY,
        annotations=EMPTY,
        spec=b"",
        status=None,
        runs=tuple(runs),
        earlier=earlier,
    )


def active_since(
    records: Records, subjects: Sequence[Subject], start: datetime, now: datetime
) -> list[Subject]:
    """The subjects with the deleted applications, less the applications that ended earlier."""

    def ended_earlier(subject: Subject) -> bool:
        if not (isinstance(subject, Application) and state_of(subject) in FINISHED):
            return False
        return (subject.status.termination_time or start) < start

    kept = (each for each in subjects if not ended_earlier(each))
    return [*kept, *deleted_applications(records, subjects, now, start)]


def deleted_lately(records: Records, subjects: Iterable[Subject], now: datetime) -> tuple[int, int]:
    """How many runs of the last 24 hours have no application any more, and how many failed."""
    apps, start = _by_name(subjects), before(now, 86400)
    outcomes = [
        run.outcome
        for namespace, stored in records.stored.items()
        for run in _runs_in(stored.record, now)
        if run.end >= start and not belongs_to(run, apps.get((namespace, run.name)))
    ]
    return len(outcomes), sum(each in FAILURES for each in outcomes)


def range_notes(records: Records, start: datetime) -> list[str]:
    """Says where the range goes back further than the runs that a record has."""
    full, begun = {}, {}
    for namespace, stored in records.stored.items():
        runs, created = stored.record.runs, stored.meta.creation_timestamp
        if len(runs) >= KEPT_RUNS and runs[0].end > start:
            full[namespace] = runs[0].end
        elif created and created > start:
            begun[namespace] = created
    return [
        f"The record of {some_of(times)} {why}, so it may lack deleted applications that ended "
        f"before {format_time(max(times.values()))}."
        for times, why in (
            (full, f"keeps the last {KEPT_RUNS} runs"),
            (begun, "began within this time"),
        )
        if times
    ]


def latest_of(
    apps: Iterable[DeletedApplication], ended: int | None = None
) -> DeletedApplication | None:
    """The last of these, or the one with a run that `ended` at that Unix time."""
    every = sorted(apps, key=lambda app: app.runs[-1].end)
    meant = (app for app in every if any(run.end.timestamp() == ended for run in app.runs))
    return next(meant, every[-1] if every else None)


def formats_for(given: LinkFormats, others: Iterable[Application]) -> LinkFormats:
    """A record has no link formats, but the operator has stored them in every application."""
    stored = sorted(
        (app for app in others if app.status.ledger.links),
        key=lambda app: app.status.last_submission_attempt_time or _LONG_AGO,
    )
    latest = (stored and stored[-1].status.ledger.links) or LinkFormats()
    return LinkFormats(given.history or latest.history, given.logs or latest.logs)


def explain_deleted(app: DeletedApplication, formats: LinkFormats) -> DeletedExplanation:
    last, meta = app.runs[-1], app.meta
    causes = _causes(last, meta)
    why = _WHY.get(last.outcome) or f"its last run ended as {last.outcome}"
    links = (links_of_recorded(meta, run, formats) for run in app.runs)
    measurement = measurement_of_run(last.number, last.outcome, last.measured)
    return DeletedExplanation(
        name=meta.name,
        namespace=meta.namespace,
        state=_state(app),
        why=f"{why}: {last.message}" if last.message and last.outcome not in _WHY else why,
        next="nothing; the application has been deleted, and this is from the namespace's record",
        causes=causes,
        job=last.job,
        runs=app.runs,
        usage=total_of(run.usage for run in app.runs),
        links=tuple(each for each in links if each.history or each.logs),
        earlier=app.earlier,
        measurement=measurement,
        advice=advice_after(measurement),
    )


def _causes(run: RecordedRun, meta: Meta) -> tuple[Diagnosis, ...]:
    if run.cause not in _CLASSES:
        unknown = "A later release of Stoker has recorded this cause, and has its cure."
        return (Diagnosis(run.cause, run.message, unknown),) if run.cause else ()
    cause = RunCause(class_=_CLASSES[run.cause], message=run.message, container="that failed")
    # The spec has gone, so nothing is known of a field's value.
    return tuple(
        replace(each, cure=each.cure.replace(" (not set)", ""))
        for each in of_cause(cause, meta, {}, Observed(), pod_exists=False)
    )
