"""Carries out a backfill: each tick of some days, the oldest first."""

from datetime import datetime
from typing import Any

from msgspec.structs import replace
from returns.pipeline import is_successful
from returns.result import Failure, Result

from stoker.core.api.annotations import BACKFILL, PAST_TICK, TRIGGERED
from stoker.core.api.application import Application
from stoker.core.api.schedule import Backfill, BackfillState, TickOutcome
from stoker.core.effects.steps import RecordEvent
from stoker.core.kube.conditions import LONGEST_MESSAGE
from stoker.core.kube.times import spell_time
from stoker.core.schedule.backfill_request import (
    MOST_TICKS,
    BackfillRequest,
    id_of,
    is_skipped,
    known_outcome,
    period_of,
    read_request,
)
from stoker.core.schedule.concurrency import admitting, runs_in_the_way, waits_for
from stoker.core.schedule.cron import first_tick_from, tick_after
from stoker.core.schedule.draft import (
    Draft,
    held_runs,
    new_run,
    recorded_outcome,
    was_edited,
    with_events,
    with_ledger,
)
from stoker.core.schedule.runs import run_name, tick_of, with_annotations
from stoker.core.schedule.ticks import outcome_for_backfill, ranges_of, spell_range

MOST_NAMED = 20
"""The status names this many ranges of skipped ticks. Each also gets an event."""
_SKIPS_AT_ONCE = 100
# To go on from the same moment with other ticks could leave a day out, or run one twice.
_EDITED = "The timetable was edited; give the command again to run what is left"


def with_request(draft: Draft) -> Draft:
    """The draft with its backfill's ended runs counted, and a new or withdrawn request taken up."""
    text, old = draft.schedule.annotations.get(BACKFILL), draft.ledger.backfill
    draft = with_ledger(draft, tracks_backfills=True)
    if old:
        draft = with_ledger(draft, backfill=(old := _counted(draft, old)))
        is_asked = text is not None and id_of(text) == old.id
        if old.state is BackfillState.RUNNING and (not is_asked or was_edited(draft)):
            draft = _ended(draft, old, BackfillState.CANCELLED, _EDITED * is_asked)
        if is_asked:
            return draft
    if text is None:
        return draft
    begun = read_request(text).bind(lambda request: _begun(draft, id_of(text), request))
    if not is_successful(begun):
        return _refused(
            draft, Backfill(id=id_of(text), state=BackfillState.REFUSED), begun.failure()
        )
    backfill = begun.unwrap()
    event = RecordEvent("Normal", "BackfillStarted", f"Backfill of {backfill.days} started")
    return with_events(_with(draft, backfill), event)


def with_backfill_run(draft: Draft) -> Draft:
    """The draft with the backfill's next run started, or the reason why it is not."""
    backfill = draft.ledger.backfill
    if not (backfill and backfill.state is BackfillState.RUNNING):
        return draft
    request = read_request(draft.schedule.annotations[BACKFILL]).value_or(None)
    start, until = backfill.remaining_from, backfill.until
    if not (request and request.uid == draft.schedule.meta.uid and start and until):
        # A restore has brought this status, or someone else has written it.
        return _ended(draft, backfill, BackfillState.CANCELLED)
    timetable, skips = draft.checked.timetable, list[tuple[datetime, TickOutcome]]()
    unserved = draft.status.next_run or draft.ledger.unserved_since
    # The operator's own zone may have changed, and made `start` a time between two ticks.
    tick = first_tick_from(timetable, start, start)
    while tick <= until and len(skips) < _SKIPS_AT_ONCE:
        recorded = outcome_for_backfill(draft.ledger.ticks, timetable, draft.checked.zone, tick)
        outcome = known_outcome(draft.schedule, tick, recorded, unserved)
        if not is_skipped(request, outcome):
            break
        skips.append((tick, outcome))
        tick = tick_after(timetable, tick)
    named = list(backfill.skipped_ticks)
    for each in ranges_of(skips):
        message = f"Skipped {spell_range(each)}: {each.outcome}. `--again` runs such ticks too"
        draft = with_events(draft, RecordEvent("Normal", "BackfillSkipped", message))
        following = named and (tick_after(timetable, named[-1].last), named[-1].outcome)
        joins = following == (each.first, each.outcome)
        named.append(replace(named.pop(), last=each.last) if joins else each)
    backfill = replace(
        backfill,
        remaining_from=tick,
        message="",
        skipped=backfill.skipped + len(skips),
        skipped_ticks=tuple(named[-MOST_NAMED:]),
    )
    if tick > until and not backfill.running:
        return _ended(draft, backfill, BackfillState.FINISHED)
    if tick <= until and backfill.skipped + backfill.succeeded + backfill.failed >= MOST_TICKS:
        # The command refuses so many at once, but anyone can write the annotation.
        backfill = replace(backfill, state=BackfillState.REFUSED)
        return _refused(draft, backfill, f"it has more than {MOST_TICKS:,} ticks")
    if tick > until or len(skips) == _SKIPS_AT_ONCE or len(backfill.running) >= request.parallel:
        return _with(draft, backfill)
    return _started(draft, backfill, tick)


def is_left_over(draft: Draft, run: Application) -> bool:
    """Whether this held run of a backfill is needed no more."""
    backfill = draft.ledger.backfill
    return not (
        backfill
        and (backfill.id, backfill.state) == (run.annotations[BACKFILL], BackfillState.RUNNING)
        and backfill.remaining_from == tick_of(run)
    )


def spell_backfill(backfill: Backfill) -> str:
    """Its state and its counts, in one line."""
    if backfill.state is BackfillState.REFUSED:
        return f"Backfill refused: {backfill.message}"
    counts = (
        f"{backfill.succeeded} succeeded, {backfill.failed} failed, "
        f"{backfill.skipped} skipped, {len(backfill.running)} running"
    )
    line = f"Backfill of {backfill.days} {backfill.state.lower()}: {counts}"
    return f"{line}. {backfill.message}" if backfill.message else line


def _begun(draft: Draft, id: str, request: BackfillRequest) -> Result[Backfill, str]:
    if request.uid != draft.schedule.meta.uid:
        return Failure("uid: this schedule is a copy or a restore of the one that was asked")
    stored = draft.schedule.status
    if stored.schedule_state and not (stored.ledger and stored.ledger.tracks_backfills):
        return Failure(
            "Kubeflow or an earlier release has written the status, so nothing says whether "
            "this was done already; give the command again if it is still wanted"
        )
    known = draft.status.next_run or draft.ledger.unserved_since or draft.now
    return period_of(request, draft.checked.zone, draft.now).map(
        lambda period: Backfill(
            id=id,
            state=BackfillState.RUNNING,
            days=f"{request.first_day} to {request.last_day}",
            remaining_from=first_tick_from(draft.checked.timetable, period[0], known),
            until=period[1],
        )
    )


def _counted(draft: Draft, backfill: Backfill) -> Backfill:
    """A run that was deleted before its end was recorded counts as failed."""
    outcomes = {tick: recorded_outcome(draft, tick) for tick in backfill.running}
    running = tuple(tick for tick, each in outcomes.items() if each is TickOutcome.RUNNING)
    succeeded = list(outcomes.values()).count(TickOutcome.SUCCEEDED)
    return replace(
        backfill,
        running=running,
        succeeded=backfill.succeeded + succeeded,
        failed=backfill.failed + len(outcomes) - len(running) - succeeded,
    )


def _started(draft: Draft, backfill: Backfill, tick: datetime) -> Draft:
    waiting = f"The run for {spell_time(tick)}"
    for other in runs_in_the_way(draft):
        if other.annotations.get(BACKFILL) != backfill.id:
            return _with(draft, backfill, message=f"{waiting} {waits_for(draft, other)}")
    if draft.waits:
        return _with(draft, backfill, message=f"{waiting} lets a run that is waiting go first")
    if recorded_outcome(draft, tick) is TickOutcome.RUNNING:
        return _with(draft, backfill, message=f"{waiting} waits for that tick's unfinished run")
    name = run_name(f"{draft.schedule.meta.name}-{backfill.id}", tick, "seconds")
    for run in held_runs(draft):
        if run.meta.name == name:
            following = tick_after(draft.checked.timetable, tick)
            running = (*backfill.running, tick)
            return _with(admitting(draft, run), backfill, remaining_from=following, running=running)
    notes = {TRIGGERED: "true", PAST_TICK: "true", BACKFILL: backfill.id}
    body = with_annotations(new_run(draft, tick), notes)
    wanted = body | {"metadata": body["metadata"] | {"name": name}}
    return replace(_with(draft, backfill), wanted=wanted)


def _refused(draft: Draft, backfill: Backfill, why: str) -> Draft:
    message = f"metadata.annotations[{BACKFILL}]: {why}"[:LONGEST_MESSAGE]
    draft = _with(draft, backfill, message=message)
    return with_events(draft, RecordEvent("Warning", "BackfillRefused", message))


def _ended(draft: Draft, backfill: Backfill, state: BackfillState, why: str = "") -> Draft:
    backfill = replace(backfill, state=state, message=why)
    event = RecordEvent(
        "Warning" if backfill.failed else "Normal", f"Backfill{state}", spell_backfill(backfill)
    )
    return with_events(_with(draft, backfill), event)


def _with(draft: Draft, backfill: Backfill, **fields: Any) -> Draft:
    return with_ledger(draft, backfill=replace(backfill, **fields))
