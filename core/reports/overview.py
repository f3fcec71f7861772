"""Subjects at a glance: a line for each, what needs attention, counts by state, and pages."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.application import Application, state_of
from stoker.core.api.causes import cause_name
from stoker.core.api.link_formats import LinkFormats
from stoker.core.api.measured import Progress
from stoker.core.api.record import DELETED
from stoker.core.api.reports import Explanation, QueuePlace, Sign, Trouble
from stoker.core.api.status import FINISHED, State
from stoker.core.api.usage import Usage
from stoker.core.application.reports.diagnosis import other_names
from stoker.core.application.reports.explain import explain
from stoker.core.application.reports.queue_place import certain_place, may_be_queued
from stoker.core.application.reports.tasks import live_progress
from stoker.core.application.reports.troubles import held_by_bad_policy, with_place
from stoker.core.effects.observed import Observed
from stoker.core.effects.steps import NOTHING
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.decoding import Time
from stoker.core.kube.kinds import SCHEDULE, Kind
from stoker.core.kube.selectors import Requirement, selects
from stoker.core.reports.deleted import DeletedApplication, kind_of
from stoker.core.reports.records import Around
from stoker.core.schedule.reports import slowdown_of
from stoker.core.schedule.resource import Schedule, is_suspended, ledger_of
from stoker.core.subjects import KINDS, Key, key_of

T = TypeVar("T")

PAGE_SIZE = 50
MOST_URGENT = 5
_LATELY = 5
"""A failure among this many of a schedule's latest runs is still worth a warning."""

_GRAVITY = {sign: rank for rank, sign in enumerate(Sign)}
_NOT_RUNNING = (*FINISHED, State.SUSPENDED, DELETED)


class Summary(Struct, frozen=True, kw_only=True, rename="camel"):
    """What `stoker list` prints."""

    kind: str
    namespace: str
    name: str
    state: str
    created: Time | None
    executors: int
    """How many are running."""
    trouble: Sign | None
    cause: str
    message: str
    usage: Usage | None
    """Of the runs that the cluster still holds, a live one included."""
    deleted: bool = False
    """Only the namespace's record has it."""
    progress: Progress | None = None
    """Of an application's live run."""


def summary_of(subject: Subject, observed: Observed, now: datetime) -> Summary:
    """`observed` has its pods, and a schedule's runs."""
    kind, meta = kind_of(subject), subject.meta
    place = _place(subject, lambda _: observed)
    trouble = with_place(_trouble(subject, lambda _: observed, now), place)
    note = place.reason if place else kind.note(subject)
    return Summary(
        kind=subject.kind.kind,
        namespace=meta.namespace,
        name=meta.name,
        state=kind.state(subject),
        created=meta.creation_timestamp,
        executors=kind.running_executors(subject, observed),
        trouble=trouble.sign if trouble else None,
        cause=trouble.cause if trouble else "",
        message=trouble.message if trouble else note,
        usage=kind.usage(subject, observed, now),
        deleted=isinstance(subject, DeletedApplication),
        progress=live_progress(subject) if isinstance(subject, Application) else None,
    )


def _trouble(subject: Subject, around: Around, now: datetime) -> Trouble | None:
    found = kind_of(subject).trouble(subject, now)
    if found is None and isinstance(subject, Application) and may_be_queued(subject):
        return held_by_bad_policy(subject, around(subject).rules)
    return found


def _place(subject: Subject, around: Around) -> QueuePlace | None:
    if isinstance(subject, Application) and may_be_queued(subject):
        return certain_place(subject, around(subject))
    return None


def explain_status(subject: Subject, now: datetime, links: LinkFormats) -> Explanation:
    """An explanation for someone who may see a subject, but not its pods or events."""
    if not isinstance(subject, Application):
        return KINDS[subject.kind].explain(subject, Observed(), (), now)
    said = explain(subject, Observed(), NOTHING, (), "", now, links=links)
    return replace(said, next="not known, with only its status to go by", usage=None)


def trouble_line(summary: Summary) -> str:
    """The trouble, its cause and its message, less what the state or the message says already."""
    sign = None if summary.trouble is Sign.FAILED else summary.trouble
    cause = cause_name(summary.cause)
    parts = sign, None if cause in summary.message else cause, summary.message
    return ": ".join(filter(None, parts))


class Choice(Struct, frozen=True, kw_only=True):
    """Which subjects a person wants to see, and in what order."""

    search: str = ""
    """Words that must all be in the namespace, the name, the state or the cause."""
    namespace: str = ""
    state: str = ""
    selector: tuple[Requirement, ...] = ()
    unhealthy: bool = False
    sort: str = "attention"
    descending: bool = False
    page: int = 1


class PageOfRows(Struct, Generic[T], frozen=True):
    items: Sequence[T]
    number: int
    last: int
    """The number of the last page."""
    total: int


class Row(Struct, frozen=True):
    subject: Subject
    summary: Summary
    gist: str
    """The job's own error, without the generic words before it, or else the whole message."""
    ended: Time | None
    warning: str
    """What is amiss with a subject that is in no trouble, such as a schedule that slows down."""


class Overview(Struct, frozen=True, kw_only=True):
    """What a list page shows. The filter by state applies only to `rows`."""

    urgent: tuple[Row, ...]
    """The first troubles, of any kind."""
    troubled: int
    states: tuple[tuple[str, int], ...]
    rows: PageOfRows[Row]


class _Seen(Struct):
    subject: Subject
    state: str
    trouble: Trouble | None


def page_of(items: Sequence[T], number: int) -> PageOfRows[T]:
    """That page, or the nearest one that exists."""
    last = max(-(-len(items) // PAGE_SIZE), 1)
    number = min(max(number, 1), last)
    return PageOfRows(
        items[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, last, len(items)
    )


def is_in_scope(subject: Subject, choice: Choice) -> bool:
    return choice.namespace in ("", subject.meta.namespace) and (
        not choice.selector or selects(choice.selector, subject.labels)
    )


def overview_of(
    kind: Kind, subjects: Iterable[Subject], around: Around, choice: Choice, now: datetime
) -> Overview:
    """The rows are of this kind, unless the choice is of all that is unhealthy."""
    words = choice.search.casefold().split()
    scoped = (each for each in subjects if is_in_scope(each, choice))
    seen = (
        _Seen(
            each,
            kind_of(each).state(each),
            with_place(_trouble(each, around, now), _place(each, around)),
        )
        for each in scoped
    )
    found = [each for each in seen if not words or _has_all(each, words)]
    troubled = sorted(_needing_attention(found), key=_urgency)
    of_kind = [each for each in found if each.subject.kind is kind]
    listed = [
        each
        for each in (troubled if choice.unhealthy else of_kind)
        if choice.state.casefold() in ("", each.state.casefold())
    ]
    listed.sort(key=lambda each: (each.subject.meta.name, each.subject.meta.namespace))
    listed.sort(key=_sort_key(choice.sort, around, now), reverse=choice.descending)
    page = page_of(listed, choice.page)

    def rows(some: Iterable[_Seen]) -> tuple[Row, ...]:
        return tuple(_row(each.subject, around(each.subject), now) for each in some)

    return Overview(
        urgent=rows(troubled[:MOST_URGENT]),
        troubled=len(troubled),
        states=tuple(sorted(Counter(each.state for each in of_kind).items())),
        rows=PageOfRows(rows(page.items), page.number, page.last, page.total),
    )


def _needing_attention(found: Sequence[_Seen]) -> Iterator[_Seen]:
    """Those in trouble. A schedule whose runs fail stands for those runs, so it counts once."""
    troubled = [(each, each.trouble.sign) for each in found if each.trouble]
    failing = {key_of(each.subject) for each, sign in troubled if sign is Sign.NOT_SUCCEEDING}
    for each, sign in troubled:
        meta = each.subject.meta
        schedule = Key(SCHEDULE, meta.namespace, meta.labels.schedule_name)
        if not (sign is Sign.FAILED and schedule in failing):
            yield each


def _row(subject: Subject, observed: Observed, now: datetime) -> Row:
    summary = summary_of(subject, observed, now)
    runs = subject.status.runs if isinstance(subject, Application) else ()
    own = runs[-1].cause.message if runs and runs[-1].cause else ""
    gist = own if own and own in summary.message else summary.message
    return Row(subject, summary, gist, _end_of(subject), _warning_about(subject))


def _end_of(subject: Subject) -> datetime | None:
    """An application that is between two runs has a termination time too, but has not ended."""
    if isinstance(subject, Application) and state_of(subject) in FINISHED:
        return subject.status.termination_time
    return subject.runs[-1].end if isinstance(subject, DeletedApplication) else None


def _warning_about(subject: Subject) -> str:
    if not isinstance(subject, Schedule) or is_suspended(subject):
        return ""
    recent = ledger_of(subject).recent
    if slowdown_of(recent):
        return "Slower"
    return "Failed lately" if any(run.cause for run in recent[-_LATELY:]) else ""


def _has_all(seen: _Seen, words: list[str]) -> bool:
    meta, trouble = seen.subject.meta, seen.trouble
    said = ""
    if trouble:
        explained = other_names(trouble.cause, trouble.message)
        said = f"{trouble.sign} {trouble.cause} {explained} {trouble.message}"
    text = f"{meta.namespace}/{meta.name} {seen.state} {said}".casefold()
    return all(word in text for word in words)


def _youth(moment: datetime | None) -> float:
    return -moment.timestamp() if moment else 0


def _urgency(seen: _Seen) -> tuple[bool, bool, bool, int, float]:
    """Troubles, then warnings, then the rest. In each, the running, worst and newest come first."""
    subject, trouble = seen.subject, seen.trouble
    ended = (
        subject.status.termination_time if isinstance(subject, Application) else _end_of(subject)
    )
    gravity = _GRAVITY[trouble.sign] if trouble else 0
    youth = _youth(ended or subject.meta.creation_timestamp)
    is_well = not (trouble or _warning_about(subject))
    return trouble is None, is_well, seen.state in _NOT_RUNNING, gravity, youth


def _sort_key(sort: str, around: Around, now: datetime) -> Callable[[_Seen], Any]:
    def used(seen: _Seen) -> Usage:
        return kind_of(seen.subject).usage(seen.subject, around(seen.subject), now) or Usage()

    keys: dict[str, Callable[[_Seen], Any]] = {
        "name": lambda seen: seen.subject.meta.name,
        "namespace": lambda seen: seen.subject.meta.namespace,
        "state": lambda seen: seen.state,
        "age": lambda seen: _youth(seen.subject.meta.creation_timestamp),
        "ended": lambda seen: _youth(_end_of(seen.subject)),
        "executors": lambda seen: kind_of(seen.subject).running_executors(
            seen.subject, around(seen.subject)
        ),
        "cores": lambda seen: used(seen).core_seconds,
        "memory": lambda seen: used(seen).memory_gib_seconds,
    }
    return keys.get(sort, _urgency)
