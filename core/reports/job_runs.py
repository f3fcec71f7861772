"""The runs of one job, whether or not their applications still exist."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.application import Application
from stoker.core.api.record import RecordedRun, day_of
from stoker.core.effects.observed import Observed
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.times import seconds_between
from stoker.core.namespace.record_days import KEPT_DAYS
from stoker.core.namespace.record_entries import as_deleted
from stoker.core.namespace.record_keeping import FAILURES
from stoker.core.reports.deleted import SCHEDULED, SERVED, belongs_to
from stoker.core.reports.records import History, Records, chosen, histories_of
from stoker.core.reports.usage_totals import MARK_OF_LOWER_BOUND, UsageReport, usage_report


class JobRun(Struct, frozen=True):
    run: RecordedRun
    is_deleted: bool
    """Its application has been. This is never said of a Connect server."""
    is_failed: bool
    seconds: float


def job_runs(
    histories: Sequence[History], job: str, subjects: Iterable[Subject], first: date = date.min
) -> list[JobRun]:
    """Those that ended on that day or later, and the live ones. The last to start comes first."""
    apps = {each.meta.name: each for each in subjects if isinstance(each, Application)}

    def listed(run: RecordedRun) -> JobRun:
        is_deleted = not (job.startswith(SERVED) or belongs_to(run, apps.get(run.name)))
        run = as_deleted(run) if is_deleted and not run.outcome else run
        seconds = max(seconds_between(run.start, run.end), 0)
        return JobRun(run, is_deleted, run.outcome in FAILURES, seconds)

    runs = (
        run
        for history in histories
        for run in all_runs(history)
        if run.job == job and not run.is_executor and day_of(run.end) >= first
    )
    return [listed(run) for run in sorted(runs, key=attrgetter("start", "number"), reverse=True)]


def schedule_job(schedule: Subject) -> str:
    return SCHEDULED + schedule.meta.name


def schedule_report(
    records: Records,
    schedule: Subject,
    runs: Iterable[Application],
    now: datetime,
    since: float = (KEPT_DAYS - 1) * 86400,
) -> UsageReport:
    """For the counts of a schedule's runs that have ended. It lacks what live runs' pods use."""
    its = chosen(records, schedule.meta.namespace)
    histories = histories_of(its, runs, lambda _: Observed(), now)
    report = usage_report(histories, since, now, job=schedule_job(schedule))
    return replace(report, notes=tuple(n for n in report.notes if n != MARK_OF_LOWER_BOUND))


def all_runs(history: History) -> list[RecordedRun]:
    """A later part has a live run's latest usage, or its end."""
    parts = history.parts()
    ended = {key for part in history.additions for key in part.counted.ended}
    live = {key: run for part in parts for key, run in part.counted.live.items()}
    return [
        *(run for part in parts for run in part.runs),
        *(run for key, run in live.items() if key not in ended),
    ]
