"""The records that a user could read, what they lack of the applications, and the words for that.

The operator writes a record up to five minutes late. So a reader adds what the applications hold
now, by the same functions as the operator, and each run counts once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace
from returns.pipeline import is_successful

from stoker.core.api.application import Application, state_of
from stoker.core.api.measured import JobHistory
from stoker.core.api.record import Counted, Record, StoredRecord, decode_record, empty_record
from stoker.core.api.status import ACTIVE
from stoker.core.application.policy import is_airflows
from stoker.core.effects.observed import Observed
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.decoding import Document, decode
from stoker.core.kube.frozen import EMPTY
from stoker.core.kube.kinds import CONNECT, RECORD
from stoker.core.kube.objects import Meta
from stoker.core.kube.times import format_time, seconds_between
from stoker.core.namespace.record_entries import Entry, entries_of
from stoker.core.namespace.record_keeping import KEPT_JOBS, MOST_LIVE, WHILE_OPEN, with_entries

BEHIND_AFTER = 120
"""Seconds after which the operator would long have written what a record lacks."""
EVERYWHERE = ""
NO_LABELS = "The record keeps no labels"
_MOST_NAMED = 3
_NOTHING_COUNTED = Counted()

Around = Callable[[Subject], Observed]
"""Gives a subject's pods, and a schedule's runs."""


class UnreadableRecord(Struct, frozen=True):
    meta: Meta
    problem: str


class Records(Struct, frozen=True):
    """By namespace. One that is in neither map has no record yet."""

    stored: Mapping[str, StoredRecord] = EMPTY
    unread: Mapping[str, str] = EMPTY
    """Why a namespace's record is not in `stored`. The key `EVERYWHERE` stands for all."""


class History(Struct, frozen=True):
    """All that is known of one namespace's runs."""

    namespace: str
    stored: StoredRecord | None
    additions: tuple[Record, ...]
    """What the applications hold and the stored record lacks, as records of only that."""
    behind_since: datetime | None
    """Since when the operator has failed to keep the record."""

    def parts(self) -> tuple[Record, ...]:
        return (self.stored.record, *self.additions) if self.stored else self.additions

    def of_jobs(self) -> Mapping[str, JobHistory]:
        """Each part's goes on from that of the part before."""
        return parts[-1].history if (parts := self.parts()) else EMPTY


class _Named(Struct):
    metadata: Meta


def read_record(document: Document) -> StoredRecord | UnreadableRecord:
    found = decode_record(document)
    if is_successful(found):
        return found.unwrap()
    meta = decode(document, _Named).map(lambda named: named.metadata).value_or(Meta(name=""))
    return UnreadableRecord(meta, str(found.failure()))


def records_of(
    found: Iterable[StoredRecord | UnreadableRecord], refused: Mapping[str, int] = EMPTY
) -> Records:
    """`refused` has 403 or 404 for each namespace in which records could not be listed."""
    stored, unread = {}, {namespace: _why_refused(code) for namespace, code in refused.items()}
    for each in found:
        namespace = each.meta.namespace
        if isinstance(each, StoredRecord):
            stored[namespace] = each
        else:
            unread[namespace] = f"The record of {namespace} cannot be read ({each.problem})"
    return Records(stored, unread)


def _why_refused(code: int) -> str:
    if code == 403:
        return f"You may not read {RECORD.plural}"
    return f"The cluster lacks the CRD of {RECORD.kind}"


def chosen(records: Records, namespace: str = EVERYWHERE, by_labels: bool = False) -> Records:
    """Those that a report on this namespace needs. None can serve a report by labels."""
    if by_labels:
        return Records(unread={EVERYWHERE: NO_LABELS})
    return Records(
        {name: each for name, each in records.stored.items() if namespace in (EVERYWHERE, name)},
        {n: why for n, why in records.unread.items() if not (namespace and n) or n == namespace},
    )


def without_details(app: Application) -> Application:
    """The application less what no list shows. The spec of Airflow's names its job."""
    return replace(app, spec=app.spec if is_airflows(app) else b"", annotations={})


def histories_of(
    records: Records, subjects: Iterable[Subject], around: Around, now: datetime
) -> list[History]:
    """One for each namespace that has a record or a run."""
    entries = _entries(records, subjects, around, now)
    return [
        History(
            namespace,
            stored := records.stored.get(namespace),
            tuple(_additions(stored, entries.get(namespace, ()), now)),
            _behind_since(records, namespace, entries.get(namespace, ()), now),
        )
        for namespace in sorted({*records.stored, *entries})
    ]


def _entries(
    records: Records, subjects: Iterable[Subject], around: Around, now: datetime
) -> dict[str, list[Entry]]:
    found: dict[str, dict[str, Entry]] = defaultdict(dict)
    for subject in subjects:
        namespace = subject.meta.namespace
        counted = _counted(records.stored.get(namespace))
        objects = around(subject).pods if subject.kind == CONNECT else (subject,)
        for entry in entries_of(objects, around, counted, now):
            found[namespace].setdefault(entry.key, entry)
    return {n: _not_listed(some.values(), records.stored.get(n)) for n, some in found.items()}


def _not_listed(entries: Iterable[Entry], stored: StoredRecord | None) -> list[Entry]:
    """An old copy of an application, such as one from a backup, may show an ended run as live."""
    ended = {run.key for run in stored.record.runs} if stored else set()
    return [each for each in entries if each.key not in ended]


def _counted(stored: StoredRecord | None) -> Counted:
    return stored.record.counted if stored else _NOTHING_COUNTED


def _additions(
    stored: StoredRecord | None, entries: Sequence[Entry], now: datetime
) -> Iterator[Record]:
    """A record has room for only so many jobs and runs. Each of these is given no more."""
    counted, history = _counted(stored), stored.record.history if stored else EMPTY
    for start in range(0, len(entries), KEPT_JOBS):
        some = entries[start : start + KEPT_JOBS]
        live = {each.key: counted.live[each.key] for each in some if each.key in counted.live}
        blank = replace(empty_record(now), counted=replace(counted, live=live), history=history)
        addition = with_entries(blank, some, now)
        history = addition.history
        yield addition


def _behind_since(
    records: Records, namespace: str, entries: Iterable[Entry], now: datetime
) -> datetime | None:
    if namespace in records.unread or EVERYWHERE in records.unread:
        return None
    counted = _counted(records.stored.get(namespace))

    def lacking_since(entry: Entry) -> datetime | None:
        if entry.noticed:
            return entry.noticed
        if earlier := counted.live.get(entry.key):
            is_due = seconds_between(earlier.end, entry.run.end) > WHILE_OPEN + BEHIND_AFTER
            return earlier.end if is_due else None
        # A Connect server's new executor, or a run that a full record has no room for, may wait.
        may_wait = entry.run.is_executor or len(counted.live) >= MOST_LIVE
        return None if may_wait or entry.key in counted.ended else entry.run.start

    oldest = min(filter(None, map(lacking_since, entries)), default=now)
    return oldest if seconds_between(oldest, now) > BEHIND_AFTER else None


def record_warnings(records: Records, histories: Iterable[History]) -> list[str]:
    """What is wrong with the records. Someone can put each of these right."""
    return _warnings(records, {each.namespace: each.behind_since for each in histories})


def list_warnings(records: Records, subjects: Iterable[Subject], now: datetime) -> list[str]:
    """`record_warnings` by the ended applications alone, which spares summing the pods' usage."""
    ended = (s for s in subjects if isinstance(s, Application) and state_of(s) not in ACTIVE)
    entries = _entries(records, ended, lambda _: Observed(), now)
    return _warnings(records, {n: _behind_since(records, n, e, now) for n, e in entries.items()})


def _warnings(records: Records, behind: Mapping[str, datetime | None]) -> list[str]:
    reasons = sorted(set(records.unread.values()))
    said = [f"{why}, so this has only what existing applications hold." for why in reasons]
    if len(said) > _MOST_NAMED:
        said[_MOST_NAMED:] = [f"{len(said) - _MOST_NAMED} more records cannot be read."]
    if late := {namespace: since for namespace, since in behind.items() if since}:
        said.append(
            f"The record of {some_of(late)} is behind the applications since "
            f"{format_time(min(late.values()))}, so runs that were deleted since may be missing. "
            "Check that the operator runs, and look for SparkRecord in its log."
        )
    return said


def some_of(names: Iterable[object]) -> str:
    """Such as "a, b, c and 7 more"."""
    every = sorted(map(str, names))
    rest = len(every) - _MOST_NAMED
    return ", ".join(every[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
