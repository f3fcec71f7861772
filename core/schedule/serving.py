"""The timetable's own runs: what happens to a tick once it has come."""

from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.annotations import SCHEDULED_TIME, TRIGGERED
from stoker.core.api.application import Application
from stoker.core.api.schedule import TickOutcome
from stoker.core.kube.times import after, seconds_between, spell_time
from stoker.core.schedule.backfill import with_backfill_run
from stoker.core.schedule.concurrency import (
    admitting,
    runs_in_the_way,
    takes_turns,
    triggered_runs,
    waits_for,
    with_triggered_run,
)
from stoker.core.schedule.cron import latest_tick, previous_tick, tick_after
from stoker.core.schedule.draft import (
    Draft,
    active_runs,
    held_runs,
    new_run,
    recorded_outcome,
    starts_a_run,
    with_events,
    with_ledger,
    with_status,
)
from stoker.core.schedule.planning import skipped, skipping
from stoker.core.schedule.runs import tick_of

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
        is_behind = any(_was_delayed(draft, run) for run in active_runs(draft))
        return draft if is_behind else with_ledger(draft, delayed_until=None)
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
    others, delayed = runs_in_the_way(draft), with_ledger(draft, delayed_until=latest)
    for other in others:
        if takes_turns(draft, other) or (was_delayed and TRIGGERED in other.annotations):
            return _waiting(delayed, tick, other)
        if _was_delayed(draft, other) and draft.now < (until := _time_is_up(other, tick)):
            return _waiting(replace(delayed, waits_until=until), tick, other)
    forbids = draft.checked.spec.concurrency_policy == "Forbid"
    if others and not forbids and (ahead := _with_waiting_run_first(delayed)):
        return ahead
    if tick in map(tick_of, triggered_runs(draft)):
        # That run is waiting for its turn, and will serve the tick.
        return draft
    if others and forbids:
        why = f"{others[0].meta.name} has not finished and concurrencyPolicy is Forbid"
        draft = with_ledger(draft, skipped_since=draft.ledger.skipped_since or tick)
        return _past(skipping(draft, tick, tick, why), tick)
    return _started(draft, tick)


def _was_delayed(draft: Draft, run: Application) -> bool:
    """Whether this is a run of the timetable that had to wait for its turn."""
    until = draft.ledger.delayed_until
    return until is not None and TRIGGERED not in run.annotations and tick_of(run) <= until


def _time_is_up(late: Application, tick: datetime) -> datetime:
    """When a run that started late has had as long as it would have had before this tick."""
    return after(late.meta.creation_timestamp or tick, seconds_between(tick_of(late), tick))


def _with_waiting_run_first(draft: Draft) -> Draft | None:
    """The draft in which a waiting run for a past tick takes the place that `Replace` frees.

    Otherwise it would wait for ever beside a job that each tick replaces.
    """
    freed = replace(draft, runs=held_runs(draft), waits=())
    for rule in (with_triggered_run, with_backfill_run):
        if starts_a_run(ahead := rule(freed)):
            return replace(ahead, runs=draft.runs)
    return None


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
