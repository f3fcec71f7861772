"""Adds runs to a namespace's record, each exactly once, and keeps the record within its bounds.

The record lists the runs that it has counted lately, and has all whose end was noticed before a
certain time. So adding the same entries again changes nothing, and the operator can repeat any
write after a crash or a lost response. A live run's usage is added as it grows, so that a job that
runs for a month counts on each of its days.

The one thing that can be lost is a run whose application someone deletes just before a crash. So a
record is labelled as open while runs come and go, and a leader that finds another's open record
marks the days since its last write as incomplete.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.measured import JobHistory
from stoker.core.api.record import (
    DELETED,
    Counted,
    Days,
    Record,
    RecordedRun,
    StoredRecord,
    day_of,
    empty_record,
)
from stoker.core.api.status import Outcome
from stoker.core.api.usage import Usage
from stoker.core.application.sizing.history import history_after, within_bounds
from stoker.core.application.status.status_updates import NOTICED_WITHIN
from stoker.core.application.stopping.record_wait import has_ended_run
from stoker.core.kube.times import before, seconds_between, stamp
from stoker.core.namespace.record_days import KEPT_DAYS, added, is_empty, on_day, shares, shifted
from stoker.core.namespace.record_entries import Entry, as_deleted
from stoker.core.namespace.record_size import fitted

KEPT_RUNS = 500
KEPT_JOBS = 200
MOST_LIVE = 500
"""The usage of any further live runs is added when they end."""
MOST_LISTED = 2500
"""Of the runs that have ended lately, this many are kept apart from older ones."""
LATEST_WRITE = 180
"""Seconds after its time at which a run's end may still reach its application's status."""
BETWEEN_WRITES = 10
WHILE_OPEN = 300
"""Seconds between two writes while runs only go on, and from the last run's end to the closing."""

FAILURES = frozenset(Outcome) - {Outcome.SUCCEEDED, Outcome.SUSPENDED, Outcome.RESTARTED}
_AMOUNTS = ("core_seconds", "memory_gib_seconds", "gpu_seconds")


class Update(Struct, frozen=True):
    record: Record
    is_open: bool
    is_changed: bool
    """If not, `record` is the stored one, and there is nothing to write."""


def updated(
    stored: StoredRecord | None,
    entries: Sequence[Entry],
    now: datetime,
    *,
    is_inherited: bool = False,
    is_last: bool = False,
    lost_on: Iterable[date] = (),
) -> Update:
    """The record after the operator has looked at everything in the namespace.

    `entries` must have every live run. `is_inherited` says that this leader has not written the
    record yet, and `is_last` that it is about to stop.
    """
    old = stored.record if stored else empty_record(now)
    was_open, last_write = bool(stored and stored.is_open), old.written_at or now
    present = {entry.key for entry in entries}
    # These were deleted while no operator ran.
    vanished = [
        Entry(key, as_deleted(run), stamp(now))
        for key, run in old.counted.live.items()
        if key not in present
    ]
    new = with_entries(_revived(on_date(old, day_of(now)), entries), [*entries, *vanished], now)
    counted = _pruned(new.counted, now)
    lacking = [*lost_on, *_gaps(entries, old)]
    if vanished or (is_inherited and was_open):
        lacking += _days_between(before(last_write, NOTICED_WITHIN), now)
    if len(counted.ended) >= MOST_LISTED:
        # `before` is now so recent that a run which reaches its status late can be missed.
        lacking.append(day_of(now))
    new = _marked(new, lacking)
    has_runs = new.counted != old.counted
    stays_open = was_open and not is_inherited and seconds_between(last_write, now) < WHILE_OPEN
    # The next leader could not tell if a live run that the record has no room for was deleted.
    is_full = len(counted.live) >= MOST_LIVE
    is_open = is_full if is_last else stays_open or has_runs or bool(counted.live)
    if not has_runs and is_open == was_open and {*old.incomplete}.issuperset(new.incomplete):
        return Update(old, was_open, False)
    return Update(fitted(replace(new, written_at=stamp(now), counted=counted), now), is_open, True)


def _days_between(start: datetime, end: datetime) -> list[date]:
    days = (day_of(end) - timedelta(back) for back in range(KEPT_DAYS))
    return [day for day in days if day >= day_of(start)]


def _revived(record: Record, entries: Sequence[Entry]) -> Record:
    """Takes back the end of each run that counts as deleted but is there, as after a restore."""
    there = {entry.key for entry in entries if entry.run.outcome != DELETED}
    back = [run for run in record.runs if run.outcome == DELETED and run.key in there]
    live, ended = dict(record.counted.live), dict(record.counted.ended)
    for run in back[: MOST_LIVE - len(live)]:
        live[run.key] = run
        ended.pop(run.key, None)
        less = Days(runs=tuple(-each for each in on_day(run.end, record.day)))
        record = replace(
            record,
            total=added(record.total, less),
            jobs={job: added(d, less) if job == run.job else d for job, d in record.jobs.items()},
            runs=tuple(each for each in record.runs if each is not run),
            counted=replace(record.counted, live=live, ended=ended),
        )
    return record


def _gaps(entries: Sequence[Entry], record: Record) -> list[date]:
    """A status keeps ten runs. If the record lacks all ten, it may lack earlier ones too, which
    ended at any time since it was last written."""
    ends = {(run.name, run.number) for run in (*record.runs, *(each.run for each in entries))}
    return [
        day
        for entry in entries
        if entry.earlier_lost and (entry.run.name, entry.run.number - 1) not in ends
        for day in _days_between(
            min(record.written_at or entry.run.start, entry.run.start), entry.run.start
        )
    ]


def _marked(record: Record, days: Iterable[date]) -> Record:
    first = record.day - timedelta(KEPT_DAYS - 1)
    marked = sorted(day for day in {*record.incomplete, *days} if day >= first)
    return replace(record, incomplete=tuple(marked))


def _pruned(counted: Counted, now: datetime) -> Counted:
    """Moves `before` on, so that the list of ended runs stays short."""
    latest = sorted((each for each in counted.ended.values() if each <= now), reverse=True)
    oldest_kept = latest[MOST_LISTED - 1] if len(latest) > MOST_LISTED else None
    limit = max(filter(None, (counted.before, stamp(before(now, LATEST_WRITE)), oldest_kept)))
    ended = {key: noticed for key, noticed in counted.ended.items() if noticed >= limit}
    return replace(counted, before=limit, ended=ended)


def with_entries(record: Record, entries: Iterable[Entry], now: datetime) -> Record:
    """The record with what it lacks of these runs. Of two entries for a run, an end wins."""
    record = on_date(record, day_of(now))
    ended, live = dict(record.counted.ended), dict(record.counted.live)
    runs: list[Entry] = []
    known = {run.key for run in record.runs}
    parts: dict[str, list[Days]] = defaultdict(list)
    for entry in entries:
        key, run, earlier = entry.key, entry.run, live.get(entry.key)
        if key in ended or (entry.noticed and has_ended_run(record.counted, key, entry.noticed)):
            continue
        if key in known:
            # An old copy, such as one from a backup, shows a run that has ended long ago.
            ended |= {key: entry.noticed} if entry.noticed else {}
            continue
        if not (entry.noticed or earlier) and len(live) >= MOST_LIVE:
            continue
        if earlier:
            run = replace(run, job=earlier.job, usage=_no_less(run, earlier))
        parts[run.job].append(_addition(run, earlier, record.day))
        if entry.noticed:
            live.pop(key, None)
            ended[key] = entry.noticed
            runs += () if run.is_executor else (replace(entry, run=replace(run, key=key)),)
        else:
            live[key] = run
    if not parts and ended == record.counted.ended:
        return record
    new_job = Days(partial_until=record.job_dropped)
    sums = {job: added(record.jobs.get(job, new_job), *some) for job, some in parts.items()}
    record = replace(
        record,
        total=added(record.total, *(each for some in parts.values() for each in some)),
        runs=_latest([*record.runs, *(each.run for each in runs)]),
        history=_with_history(record.history, runs, now),
        counted=replace(record.counted, ended=ended, live=live),
    )
    return _with_jobs(record, {**record.jobs, **sums})


def _latest(runs: list[RecordedRun]) -> tuple[RecordedRun, ...]:
    return tuple(sorted(runs, key=attrgetter("end"))[-KEPT_RUNS:])


def _with_history(
    earlier: Mapping[str, JobHistory], ended: Iterable[Entry], now: datetime
) -> dict[str, JobHistory]:
    histories = dict(earlier)
    for entry in sorted(ended, key=attrgetter("run.end")):
        if history := history_after(histories.get(entry.run.job), entry.run, entry.resized):
            histories[entry.run.job] = history
    return within_bounds(histories, now)


def _no_less(run: RecordedRun, earlier: RecordedRun) -> Usage:
    """If pods have gone unseen since, what was counted while they were there still stands."""
    if not run.usage.lower_bound or run.end < earlier.end:
        return run.usage
    most = {name: max(getattr(run.usage, name), getattr(earlier.usage, name)) for name in _AMOUNTS}
    return replace(run.usage, **most)


def _addition(run: RecordedRun, earlier: RecordedRun | None, today: date) -> Days:
    """What the run adds. New usage is spread evenly over the time since it was last counted."""
    # If the run had ended before it was last counted, this takes back what was too much.
    since = earlier.end if earlier else run.start
    spread = shares(min(since, run.end), max(since, run.end), today)
    counted = earlier.usage if earlier else Usage()
    amounts = {name: getattr(run.usage, name) - getattr(counted, name) for name in _AMOUNTS}
    one = on_day(run.end, today) if run.outcome and not run.is_executor else ()
    # A run that has only just started may lack even its driver, which says nothing of its end.
    is_short = run.usage.lower_bound and (run.outcome or run.usage.core_seconds)
    days = shares(run.start, run.end, today) if is_short else ()
    return replace(
        Days(
            runs=one,
            failed=one if run.outcome in FAILURES else (),
            lower_bounds=tuple(int(share > 0) for share in days),
        ),
        **{name: tuple(amount * share for share in spread) for name, amount in amounts.items()},
    )


def on_date(record: Record, today: date) -> Record:
    """The record with `today` as its day, unless its own is later."""
    by = (today - record.day).days
    if by <= 0:
        return record
    jobs = {job: shifted(days, by) for job, days in record.jobs.items()}
    return _with_jobs(replace(record, day=today, total=shifted(record.total, by)), jobs)


def _with_jobs(record: Record, jobs: Mapping[str, Days]) -> Record:
    """Keeps the jobs that have used the most. The total has the others, so it stays exact."""
    kept = {job: days for job, days in jobs.items() if not is_empty(days)}
    if len(kept) <= KEPT_JOBS:
        return replace(record, jobs=kept)
    largest = sorted(kept, key=lambda job: (-sum(kept[job].core_seconds), job))[:KEPT_JOBS]
    return replace(record, jobs={job: kept[job] for job in largest}, job_dropped=record.day)
