"""The timetable's own runs: what happens to a tick once it has come."""

from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.annotations import SCHEDULED_TIME, TRIGGERED
from stoker.core.api.application import Application
from stoker.core.api.schedule import TickOutcome
from stoker.core.kube.times import spell_time
from stoker.core.schedule.concurrency import admitting, runs_in_the_way, triggered_runs, waits_for
from stoker.core.schedule.cron import latest_tick, previous_tick, tick_after
from stoker.core.schedule.draft import (
    Draft,
    held_runs,
    new_run,
    recorded_outcome,
    with_events,
    with_ledger,
    with_status,
)
from stoker.core.schedule.planning import skipped, skipping
from stoker.core.schedule.runs import is_for_past_tick, tick_of

_ONLY_THE_LATEST = (
    "the operator was down, the schedule was suspended or the run was refused. "
    "Only the latest tick is made up; `stoker backfill` runs the others"
)


def due_tick(draft: Draft) -> datetime | None:
    """`nextRun`, if it has come and the schedule is not suspended."""
    due = draft.status.next_run
    return due if due and due <= draft.now and not draft.checked.spec.suspend else None


def with_due_tick(draft: Draft) -> Draft:
    """The draft with the tick that is due started, skipped or waiting."""
    if (due := due_tick(draft)) is None:
        return with_ledger(draft, delayed_until=None)
    timetable, delayed_until = draft.checked.timetable, draft.ledger.delayed_until
    latest = latest_tick(timetable, due, draft.now)
    was_delayed = delayed_until is not None and due <= delayed_until
    tick = due if was_delayed else latest
    if tick != due:
        draft = skipping(draft, due, previous_tick(timetable, due, tick), _ONLY_THE_LATEST)
        draft = with_status(draft, next_run=tick)
    if _was_served(draft, tick):
        message = f"Skipped the run for {spell_time(tick)}: that tick has been served already"
        return _past(with_events(draft, skipped(message)), tick)
    if tick in map(tick_of, triggered_runs(draft)):
        # That run is waiting for its turn, and will serve the tick.
        return draft
    others = runs_in_the_way(draft)
    if for_past_ticks := list(filter(is_for_past_tick, others)):
        return _waiting(with_ledger(draft, delayed_until=latest), tick, for_past_ticks[0])
    if others and was_delayed:
        return _waiting(draft, tick, others[0])
    if others and draft.checked.spec.concurrency_policy == "Forbid":
        why = f"{others[0].meta.name} has not finished and concurrencyPolicy is Forbid"
        draft = with_ledger(draft, skipped_since=draft.ledger.skipped_since or tick)
        return _past(skipping(draft, tick, tick, why), tick)
    return _started(draft, tick)


def is_left_over(draft: Draft, run: Application) -> bool:
    """Whether this held run of the timetable is for a tick that needs it no more."""
    due = draft.status.next_run
    return draft.checked.spec.suspend or due is None or tick_of(run) < due


def _was_served(draft: Draft, tick: datetime) -> bool:
    # Kubeflow's runs do not say which tick they are for, so they are not in the record.
    by_kubeflow = (run for run in draft.runs if SCHEDULED_TIME not in run.annotations)
    return recorded_outcome(draft, tick) not in (None, TickOutcome.MISSING) or any(
        tick <= tick_of(run) <= draft.now for run in by_kubeflow
    )


def _started(draft: Draft, tick: datetime) -> Draft:
    for run in held_runs(draft):
        if TRIGGERED not in run.annotations and tick_of(run) == tick:
            count = draft.ledger.started_since_success + 1
            draft = with_ledger(draft, started_since_success=count, skipped_since=None)
            draft = with_status(
                draft, last_run=run.meta.creation_timestamp, last_run_name=run.meta.name
            )
            return _past(admitting(draft, run), tick)
    return replace(draft, wanted=new_run(draft, tick))


def _waiting(draft: Draft, tick: datetime, other: Application) -> Draft:
    reason = f"The run for {spell_time(tick)} {waits_for(draft, other)}"
    return replace(draft, waits=(reason, *draft.waits))


def _past(draft: Draft, tick: datetime) -> Draft:
    return with_status(draft, next_run=tick_after(draft.checked.timetable, tick))
