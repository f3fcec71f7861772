"""When the leader writes a namespace's record, and what it does if that fails.

It keeps no copy of a record. Each attempt reads the record, adds what it lacks, and writes it back
with its resourceVersion, so an attempt can be repeated whatever became of the last one.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace
from returns.pipeline import is_successful

from stoker.core.api.application import Application
from stoker.core.api.measured import JobHistory
from stoker.core.api.record import Counted, Recording, decode_record, record_body
from stoker.core.application.sizing.history import without_sizes
from stoker.core.effects.http import Response
from stoker.core.effects.passes import KubeObject
from stoker.core.effects.replies import UPDATE_CRDS
from stoker.core.kube.decoding import decode
from stoker.core.kube.frozen import EMPTY, freeze
from stoker.core.kube.kinds import NAMESPACE, RECORD, Json
from stoker.core.kube.pods import Pod
from stoker.core.kube.restores import seconds_left_for_restore
from stoker.core.namespace.record_entries import (
    Around,
    Entry,
    entries_of,
    mark,
    of_driver,
)
from stoker.core.namespace.record_keeping import BETWEEN_WRITES, MOST_LIVE, WHILE_OPEN, updated


class Reason(StrEnum):
    """Why a record is not written. It is a label of a metric."""

    FORBIDDEN = "Forbidden"
    NOT_INSTALLED = "NotInstalled"
    UNREADABLE = "Unreadable"
    RESTORING = "Restoring"
    NAMESPACE_DELETED = "NamespaceDeleted"
    FAILING = "Failing"


_LASTING = (Reason.FORBIDDEN, Reason.NOT_INSTALLED, Reason.UNREADABLE)
"""Only a person can put these right."""


class Keeping(Struct, frozen=True, kw_only=True):
    """What the leader remembers of one namespace's record between two attempts."""

    since: datetime
    """When it was first able to write the record."""
    counted: Counted = Counted()
    history: Mapping[str, JobHistory] = EMPTY
    """Only the times, to save memory. Right-sizing reads the record itself."""
    is_open: bool = False
    is_inherited: bool = True
    """If the record is open, then an earlier leader left it so."""
    failure: Reason | None = None
    message: str = ""

    def __post_init__(self) -> None:
        freeze(self, "history")


class Attempt(Struct, frozen=True):
    """A write to make, and what to remember if it succeeds and if it fails."""

    body: Json
    exists: bool
    written: Keeping
    unwritten: Keeping


class _Cause(Struct, frozen=True):
    reason: str | None = None


class _Details(Struct, frozen=True):
    kind: str | None = None
    causes: tuple[_Cause, ...] = ()


class _Status(Struct, frozen=True):
    details: _Details = _Details()


def attempt(
    keeping: Keeping,
    found: Response,
    objects: Sequence[KubeObject],
    around: Around,
    now: datetime,
    *,
    held: Iterable[Entry] = (),
    lost_on: Iterable[date] = (),
    is_last: bool = False,
) -> Attempt | Keeping:
    """The write that follows from reading the record, or if there is none, what to remember.

    `objects` are the namespace's applications and pods, `held` the runs that none of them has any
    more, and `lost_on` the days of those that were too many to hold.
    `is_last` says that the replica is about to stop.
    """
    if not (found.ok or found.code == 404):
        return _refused(keeping, found)
    read = decode_record(found.body) if found.ok else None
    if read is not None and not is_successful(read):
        # A later release or a person has written it. To overwrite it would lose what it holds.
        return failed(keeping, Reason.UNREADABLE, str(read.failure()))
    stored = read.unwrap() if read is not None else None
    if not stored and any(_is_being_restored(each, now) for each in objects):
        # Velero would not replace a new record with the one from the backup.
        return failed(keeping, Reason.RESTORING, "a backup that is being restored may bring it")
    counted = stored.record.counted if stored else Counted()
    is_inherited = keeping.is_inherited and stored is not None and stored.is_open
    entries = [*entries_of(objects, around, counted, now, MOST_LIVE), *held]
    apps = {each.meta.name: each for each in objects if not isinstance(each, Pod)}
    for pod in (each for each in objects if isinstance(each, Pod)):
        entries += of_driver(pod, apps.get(pod.meta.labels.app_name), counted, now)
    new = updated(stored, entries, now, is_inherited=is_inherited, is_last=is_last, lost_on=lost_on)
    after = Keeping(
        since=keeping.since,
        counted=new.record.counted,
        history={job: without_sizes(each) for job, each in new.record.history.items()},
        is_open=new.is_open,
        is_inherited=False,
    )
    if not new.is_changed:
        return after
    body = record_body(new.record, new.is_open, stored.meta.resource_version if stored else "")
    unwritten = replace(keeping, counted=counted, is_inherited=is_inherited)
    return Attempt(body, stored is not None, after, unwritten)


def _is_being_restored(item: object, now: datetime) -> bool:
    return isinstance(item, Application) and bool(
        seconds_left_for_restore(item.meta, item.labels, now)
    )


def after_write(made: Attempt, response: Response) -> Keeping:
    return made.written if response.ok else _refused(made.unwritten, response)


def _refused(keeping: Keeping, response: Response) -> Keeping:
    details = decode(response.body, _Status).value_or(_Status()).details
    if details.kind == NAMESPACE.plural or _Cause("NamespaceTerminating") in details.causes:
        return failed(keeping, Reason.NAMESPACE_DELETED, response.message)
    # If only the record itself is missing, the response names its kind.
    if response.code == 404 and details.kind is None:
        message = f"the {RECORD.kind} CRD is not installed. Run: {UPDATE_CRDS}"
        return failed(keeping, Reason.NOT_INSTALLED, message)
    reason = Reason.FORBIDDEN if response.code == 403 else Reason.FAILING
    return failed(keeping, reason, response.message)


def failed(keeping: Keeping, reason: Reason, message: str) -> Keeping:
    return replace(keeping, failure=reason, message=message)


def trouble_of(keeping: Keeping) -> Reason | None:
    """Why runs go unrecorded. A deleted namespace takes its record along, which is no trouble.

    With no trouble after an attempt, the runs that were held for it can be forgotten.
    """
    return None if keeping.failure is Reason.NAMESPACE_DELETED else keeping.failure


def is_lasting(response: Response) -> bool:
    """Whether it is no use to list the records again."""
    return response.code in (403, 404)


def recording_of(keeping: Keeping) -> Recording | None:
    """None while only a person can help, so that no deletion waits in vain."""
    if keeping.failure in _LASTING:
        return None
    return Recording(keeping.counted, keeping.since, keeping.history)


def most_held(keeping: Keeping) -> int:
    """How many deleted runs to keep in memory. A missing CRD affects every namespace for long."""
    return 100 if keeping.failure in _LASTING else 5000


def is_due(keeping: Keeping) -> bool:
    """Whether there is something to write even if no run has started or ended."""
    return keeping.is_open or keeping.failure is not None


def pause_after(keeping: Keeping) -> float:
    """Seconds until the next attempt at the earliest.

    A closed record says that nothing is missing, so the first run reopens it without the wait.
    """
    if keeping.failure in _LASTING:
        return 60
    return BETWEEN_WRITES if is_due(keeping) else 1


def rest_after(keeping: Keeping) -> float:
    """Seconds from the end of that pause to the next attempt, if no run starts or ends."""
    if keeping.failure:
        return 0
    return WHILE_OPEN if keeping.is_open else math.inf


def is_over(keeping: Keeping, objects: Iterable[object], holds_runs: bool) -> bool:
    """Whether the leader can forget the namespace, which may have been deleted."""
    is_owed = holds_runs or (keeping.is_open and not keeping.failure)
    return not is_owed and all(mark(each) is None for each in objects)
