"""What people are told about a schedule."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.application import Application, state_of
from stoker.core.api.reports import (
    LATE_AFTER,
    LOOP,
    SHOWN_EVENTS,
    Explanation,
    Fact,
    Sign,
    Trouble,
    memory_facts,
    titled,
)
from stoker.core.api.status import State
from stoker.core.api.usage import GrownMemory
from stoker.core.application.reports.diagnosis import diagnose
from stoker.core.application.reports.measurement import Advice, advice_facts
from stoker.core.application.reports.queue_place import causes_of_place, certain_place
from stoker.core.application.reports.stall_cures import of_stall
from stoker.core.application.reports.tasks import format_usual
from stoker.core.application.retries.memory_growth import has_grown_for
from stoker.core.application.starting.ownership import owned_by
from stoker.core.application.starting.queueing import queued_since
from stoker.core.application.starting.schedule_holds import START, hold_of
from stoker.core.effects.observed import Observed
from stoker.core.kube.decoding import Time
from stoker.core.kube.events import Event
from stoker.core.kube.times import format_duration, format_time, seconds_between
from stoker.core.schedule.backfill_request import format_backfill, is_under_way, requested_id
from stoker.core.schedule.outcomes import failure_in_words, tick_for, with_outcomes
from stoker.core.schedule.resource import (
    FAILED_VALIDATION,
    Backfill,
    FinishedRun,
    Schedule,
    ScheduleLedger,
    TickOutcome,
    TickRange,
    is_suspended,
    ledger_of,
    timetable_of,
    unserved_since,
    zone_name,
)
from stoker.core.schedule.runs import is_unfinished, runs_of, tick_of
from stoker.core.schedule.ticks import format_range

MOST_SHOWN = 10
"""This many ranges are shown for each outcome, the latest ones."""
SLOWER = 1.5
"""A run that takes this many times as long as usual stands out."""
_NOTICEABLE = 5
"""Times have whole seconds, so a smaller difference says little."""
_FEWEST = 3


class ScheduleExplanation(Explanation, frozen=True, kw_only=True):
    """What `stoker explain` prints for a schedule."""

    timetable: str
    next_run: Time | None
    last_success: Time | None
    active: tuple[str, ...]
    """The runs that have not finished."""
    recent: tuple[FinishedRun, ...]
    """The finished runs of the latest ticks, in the order of those."""
    grown: GrownMemory | None
    run_ticks: Mapping[str, Time]
    """The tick of each run in `active` and `recent`."""
    ticks: tuple[TickRange, ...]
    """What became of each tick, the oldest first."""
    unserved_since: Time | None
    """The first tick that has come while the schedule is suspended or invalid."""
    backfill: Backfill | None
    usual_seconds: int = 0
    """This and `advice` come from the namespace's record."""
    advice: Advice | None = None

    def stored_error(self) -> str:
        # `failure_in_words` puts the run's message after its class.
        cause = self.recent[-1].cause if self.causes and self.causes[0].evidence else None
        return self.why.partition(f" failed with {cause}: ")[2]

    def ran_out(self) -> bool:
        """Whether the grown sizes were too small for the last run."""
        return bool(self.grown and self.recent and has_grown_for(self.grown, self.recent[-1].cause))

    def facts(self) -> Iterator[Fact]:
        yield from memory_facts(self.grown, "spec.template", self.ran_out())
        yield "Schedule", self.timetable
        yield "Next", self.next
        last = self.last_success
        yield "Succeeded", f"last at {format_time(last)}" if last else "not yet"
        yield from titled("Duration", filter(None, [format_usual(self.usual_seconds)]))
        yield from advice_facts(self.advice, "spec.template")
        for title, lines in tick_sections(self):
            yield from titled(title, lines)


def explain_schedule(
    schedule: Schedule, observed: Observed, events: Sequence[Event], now: datetime
) -> ScheduleExplanation:
    """The causes are those of the last run in `recent`, if it failed and still exists."""
    status, runs = schedule.status, runs_of(schedule, observed)
    # The status lags behind the runs while the schedule is invalid, or no operator runs.
    ledger = with_outcomes(ledger_of(schedule), runs)
    trouble = schedule_trouble(schedule, now)
    failed = failed_run(schedule, observed)
    suspended = is_suspended(schedule)
    upcoming = None if suspended else status.next_run
    idle = "nothing until it is resumed" if suspended else "nothing until the operator takes it"
    if status.schedule_state == FAILED_VALIDATION:
        idle = "nothing until its spec is corrected"
    active = {run.meta.name: tick_of(run) for run in runs if is_unfinished(run)}
    unserved = None if upcoming or not status.schedule_state else unserved_since(schedule)
    backfill = ledger.backfill
    if backfill and is_under_way(schedule) and status.schedule_state == FAILED_VALIDATION:
        backfill = replace(backfill, message="It and these counts wait until the schedule is valid")
    why = trouble.message if trouble else _why_untroubled(schedule, ledger, runs)
    causes = diagnose(failed, owned_by(failed, observed), now, observed=observed) if failed else ()
    in_turn = sorted(runs, key=lambda run: (queued_since(run) or now, run.meta.name))
    queued = [(run.meta.name, at) for run in in_turn if (at := certain_place(run, observed))]
    for name, place in queued[:1]:
        more = f" (and {len(queued) - 1} more of its runs)" if queued[1:] else ""
        why = f"{name} waits{more}, {place.reason}; {why}"
        causes += causes_of_place(place, schedule.meta.namespace)
    for name, stall in [(run.meta.name, each) for run in runs for each in of_stall(run)][:1]:
        why, causes = f"{name} has stalled; {why}", (*causes, stall)
    return ScheduleExplanation(
        name=schedule.meta.name,
        namespace=schedule.meta.namespace,
        state=schedule_state(schedule),
        why=why,
        next=f"a run at {format_time(upcoming)}" if upcoming else idle,
        causes=causes,
        events=tuple(events[-SHOWN_EVENTS:]),
        timetable=f"{timetable_of(schedule)} ({zone_name(schedule)})",
        next_run=upcoming,
        last_success=ledger.last_success,
        active=tuple(active),
        recent=ledger.recent,
        grown=ledger.grown,
        run_ticks={run.name: tick_for(ledger, run) for run in ledger.recent} | active,
        ticks=ledger.ticks,
        unserved_since=unserved if unserved and unserved <= now else None,
        backfill=backfill,
    )


def failed_run(schedule: Schedule, observed: Observed) -> Application | None:
    """The finished run of the latest tick, if it failed and still exists."""
    runs = runs_of(schedule, observed)
    latest = {each.name for each in with_outcomes(ledger_of(schedule), runs).recent[-1:]}
    failed = (run for run in runs if run.meta.name in latest and state_of(run) is State.FAILED)
    return next(failed, None)


def _why_untroubled(schedule: Schedule, ledger: ScheduleLedger, runs: Sequence[Application]) -> str:
    unseen = "and no operator has taken it up yet; is one running?"
    if requested_id(schedule) not in (None, ledger.backfill and ledger.backfill.id):
        return f"a backfill was requested, {unseen}"
    held = [run for run in runs if hold_of(run) == START]
    if held and not schedule.status.reason:
        return f"{held[-1].meta.name} waits to start, {unseen}"
    if is_suspended(schedule):
        return "spec.suspend is true"
    past = "its last run succeeded" if ledger.recent else "no run has finished yet"
    return schedule.status.reason or past


def schedule_state(schedule: Schedule) -> str:
    """The status's state, unless the schedule is suspended."""
    return "Suspended" if is_suspended(schedule) else schedule.status.schedule_state or "New"


def schedule_trouble(schedule: Schedule, now: datetime) -> Trouble | None:
    """The gravest trouble that the status shows."""
    status, ledger = schedule.status, ledger_of(schedule)
    if status.schedule_state == FAILED_VALIDATION:
        return Trouble(Sign.FAILED, FAILED_VALIDATION, status.reason)
    if is_suspended(schedule):
        return None
    if failure := failure_in_words(ledger):
        return Trouble(Sign.NOT_SUCCEEDING, ledger.recent[-1].cause, failure)
    if ledger.started_since_success > LOOP:
        message = f"none of the last {ledger.started_since_success} runs has succeeded"
        return Trouble(Sign.NOT_SUCCEEDING, "Unfinished", message)
    owed = ledger.skipped_since or status.next_run
    if owed is None or seconds_between(owed, now) < LATE_AFTER:
        return None
    message = f"the run for {format_time(owed)} has not started"
    if ledger.skipped_since:
        return Trouble(Sign.LATE, "Skipped", f"{message}, as {status.last_run_name} goes on")
    return Trouble(Sign.LATE, "NotStarted", "; ".join(filter(None, (message, status.reason))))


def tick_sections(said: ScheduleExplanation) -> Iterator[tuple[str, list[str]]]:
    """The titles and lines of what `stoker explain` says about runs and ticks."""
    ticks = {name: format_time(tick) for name, tick in said.run_ticks.items()}
    yield "Active", [f"{ticks[name]}  {name}" for name in said.active]
    lines = [
        f"{ticks[run.name]}  {run.name}  {run.cause or 'Succeeded'} after "
        + format_duration(duration_of(run))
        for run in said.recent
    ]
    yield "Runs", lines
    for outcome in (TickOutcome.FAILED, TickOutcome.MISSING, TickOutcome.UNKNOWN):
        ranges = [format_range(each) for each in said.ticks if each.outcome is outcome]
        if (hidden := len(ranges) - MOST_SHOWN) > 0:
            ranges[:hidden] = [f"{hidden} more before these; `-o json` has them all"]
        if outcome is TickOutcome.MISSING and said.unserved_since:
            ranges.append(f"from {format_time(said.unserved_since)} on, unless run by hand")
        yield outcome.value, ranges
    if backfill := said.backfill:
        skips = (f"skipped {format_range(each)}: {each.outcome}" for each in backfill.skipped_ticks)
        yield "Backfill", [format_backfill(backfill), *skips]


def duration_of(run: FinishedRun) -> float:
    """In seconds."""
    return max(seconds_between(run.start, run.end), 0)


def slowdown_of(recent: Sequence[FinishedRun]) -> float | None:
    """The last success's duration over the usual one, if that stands out.

    Usual is the median of the older half of the earlier successes, so that a steady rise shows.
    """
    durations = [duration_of(run) for run in recent if not run.cause]
    if len(durations) <= _FEWEST:
        return None
    *earlier, last = durations
    older = sorted(earlier[: max(len(earlier) // 2, _FEWEST)])
    usual = max(older[len(older) // 2], 1)
    return last / usual if last >= max(SLOWER * usual, usual + _NOTICEABLE) else None
