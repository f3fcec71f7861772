"""A schedule's decision in the making: what it is made from, and the status as changed so far."""

from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.annotations import UNRECORDED
from stoker.core.api.application import Application
from stoker.core.api.schedule import Schedule, ScheduleLedger, ScheduleStatus, TickOutcome
from stoker.core.effects.steps import RecordEvent
from stoker.core.kube.kinds import Json
from stoker.core.kube.objects import is_terminating
from stoker.core.schedule.check import Checked
from stoker.core.schedule.holds import START, unrecorded
from stoker.core.schedule.runs import is_unfinished, run_for, with_annotations
from stoker.core.schedule.ticks import Ranges, bounded, outcome_of


class Draft(Struct, frozen=True, kw_only=True):
    """Each rule takes a draft and gives the next."""

    schedule: Schedule
    checked: Checked
    runs: list[Application]
    """The newest first."""
    now: datetime
    status: ScheduleStatus
    """Its own `ledger` is out of date until the decision is made."""
    ledger: ScheduleLedger
    events: tuple[RecordEvent, ...] = ()
    waits: tuple[str, ...] = ()
    """Why each run that is due has not started."""
    waits_until: datetime | None = None
    """When a tick stops waiting, if that depends on the clock."""
    wanted: Json | None = None
    """A run to create."""


def with_status(draft: Draft, **fields: Any) -> Draft:
    """The draft with these fields of the status changed."""
    return replace(draft, status=replace(draft.status, **fields))


def with_ledger(draft: Draft, **fields: Any) -> Draft:
    """The draft with these fields of `status.stoker` changed."""
    return replace(draft, ledger=replace(draft.ledger, **fields))


def with_events(draft: Draft, *events: RecordEvent) -> Draft:
    """The draft with events to record once its status is written."""
    return replace(draft, events=(*draft.events, *events))


def was_edited(draft: Draft) -> bool:
    """Whether the timetable or its zone has changed since the status was written."""
    return (draft.schedule.status.ledger or ScheduleLedger()).timetable != draft.checked.wording


def with_record(draft: Draft, ticks: Ranges) -> Draft:
    """The draft with this record of ticks, cut to its greatest length."""
    created = draft.schedule.meta.creation_timestamp or draft.now
    return with_ledger(draft, ticks=bounded(ticks, created))


def recorded_outcome(draft: Draft, tick: datetime) -> TickOutcome | None:
    """What the draft's record says of the tick."""
    return outcome_of(draft.ledger.ticks, draft.checked.timetable, tick)


def held_runs(draft: Draft) -> list[Application]:
    """The runs that have not been allowed to start, less those that are being deleted."""
    held = (run for run in draft.runs if unrecorded(run) == START and not is_terminating(run.meta))
    return [run for run in held if run.meta.uid != draft.ledger.admitted]


def started_runs(draft: Draft) -> list[Application]:
    """The runs that have been allowed to start, whether or not they have finished."""
    admitted = draft.ledger.admitted
    return [run for run in draft.runs if unrecorded(run) != START or run.meta.uid == admitted]


def active_runs(draft: Draft) -> list[Application]:
    """The runs that have been allowed to start, and have not finished."""
    return list(filter(is_unfinished, started_runs(draft)))


def run_to_release(draft: Draft) -> Application | None:
    """The run that has been allowed to start, if it is still held."""
    return next((run for run in started_runs(draft) if unrecorded(run) == START), None)


def starts_a_run(draft: Draft) -> bool:
    """Whether a run is about to be created or released. There is one such at a time."""
    return bool(draft.wanted or run_to_release(draft))


def new_run(draft: Draft, tick: datetime) -> Json:
    """The manifest of a held run for this tick."""
    checked, grown = draft.checked, draft.ledger.grown
    run = run_for(
        draft.schedule, checked.spec.template, tick, checked.precision, grown, checked.zone
    )
    return with_annotations(run, {UNRECORDED: START})
