"""`concurrencyPolicy`: which runs make another wait, and which another replaces.

`Forbid` skips and `Replace` deletes only among current runs, which are those of the timetable and
of a `trigger` without `--at`. Under both, a run for a past tick and a current run take turns.
"""

from msgspec.structs import replace

from stoker.core.api.annotations import BACKFILL, TRIGGERED
from stoker.core.api.application import Application
from stoker.core.effects.steps import RecordEvent
from stoker.core.kube.times import spell_time
from stoker.core.schedule.draft import (
    Draft,
    active_runs,
    held_runs,
    run_to_release,
    with_events,
    with_ledger,
)
from stoker.core.schedule.runs import is_for_past_tick, tick_of


def runs_in_the_way(draft: Draft) -> list[Application]:
    """The runs that a new one must not overlap."""
    exclusive = draft.checked.spec.concurrency_policy in ("Forbid", "Replace")
    return active_runs(draft) if exclusive else []


def replaced_runs(draft: Draft) -> list[Application]:
    """The runs to delete before the one that was just allowed to start is released."""
    new = run_to_release(draft)
    if new is None or not _replaces(draft):
        return []
    # A run for a past tick deletes nothing, unless a tick that was about to has let it go first.
    if is_for_past_tick(new) and draft.ledger.delayed_until is None:
        return []
    return [run for run in active_runs(draft) if run is not new and not takes_turns(draft, run)]


def takes_turns(draft: Draft, run: Application) -> bool:
    """Whether this unfinished run is for a past tick, as one is that has ended and been rerun."""
    return is_for_past_tick(run) or run.meta.name in draft.ledger.recent_ticks


def waits_for(draft: Draft, other: Application) -> str:
    """The end of a sentence that says why a run has not started."""
    policy = draft.checked.spec.concurrency_policy
    return f"waits for {other.meta.name} to finish, as concurrencyPolicy is {policy}"


def admitting(draft: Draft, run: Application) -> Draft:
    """The draft with this held run allowed to start."""
    message = f"Started {run.meta.name} for {spell_time(tick_of(run))}"
    draft = with_ledger(draft, admitted=run.meta.uid)
    return with_events(draft, RecordEvent("Normal", "ScheduledRunStarted", message))


def triggered_runs(draft: Draft) -> list[Application]:
    """The runs from `stoker trigger` that have not been allowed to start, the newest first."""
    by_hand = (run for run in held_runs(draft) if TRIGGERED in run.annotations)
    return [run for run in by_hand if BACKFILL not in run.annotations]


def with_triggered_run(draft: Draft) -> Draft:
    """The draft with the oldest run from `stoker trigger` allowed to start, if it can."""
    if not (waiting := triggered_runs(draft)):
        return draft
    run, others = waiting[-1], runs_in_the_way(draft)
    if _replaces(draft) and not is_for_past_tick(run):
        others = [other for other in others if takes_turns(draft, other)]
    if others:
        return replace(draft, waits=(f"{run.meta.name} {waits_for(draft, others[0])}",))
    return admitting(draft, run)


def _replaces(draft: Draft) -> bool:
    return draft.checked.spec.concurrency_policy == "Replace"
