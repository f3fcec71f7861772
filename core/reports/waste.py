"""Ranks jobs by the memory that their advice would have saved, and by their idle cores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct

from stoker.core.api.measured import JobHistory, Measured
from stoker.core.api.record import RecordedRun, day_of
from stoker.core.api.run_size import RunSize, combined, total_memory
from stoker.core.api.status import Outcome
from stoker.core.application.reports.measurement import Advice, advice_from
from stoker.core.application.sizing.advice import is_enough
from stoker.core.reports.job_runs import all_runs
from stoker.core.reports.records import History
from stoker.core.reports.usage_totals import UsageReport, Used

ABOUT_WASTE = (
    "Spare is the memory that the job's advice would have saved. Idle is the time in which an "
    "executor's core ran no task. Both are estimates, from successful runs that were measured."
)


class Waste(Struct, frozen=True, kw_only=True, rename="camel"):
    """Of one job, on a report's days. `-o json` prints it, so fields stay."""

    namespace: str
    job: str
    spare_memory_gib_seconds: float
    idle_core_seconds: float
    advice: Advice | None


def waste_ranking(histories: Sequence[History], report: UsageReport) -> list[Waste]:
    """The most spare memory comes first. A job with no well measured success is left out."""
    used = {(each.namespace, each.job): each for each in report.jobs}
    found = (each for history in histories for each in _of_jobs(history, used, report.first_day))
    return sorted(found, key=lambda e: (-e.spare_memory_gib_seconds, -e.idle_core_seconds, e.job))


def _of_jobs(history: History, used: dict[tuple[str, str], Used], first: date) -> Iterator[Waste]:
    measured = {job: each for job, each in history.of_jobs().items() if each.highest}
    runs: dict[str, list[RecordedRun]] = defaultdict(list)
    for run in all_runs(history) if measured else ():
        # A full record drops what was measured of its oldest runs. They count as unlisted.
        is_bare = run.outcome == Outcome.SUCCEEDED and run.measured is None
        if run.job in measured and day_of(run.end) >= first and not is_bare:
            runs[run.job].append(run)
    for job, its_history in measured.items():
        total = used.get((history.namespace, job))
        if total and (waste := _of_job(total, its_history, runs[job])):
            yield waste


def _of_job(total: Used, history: JobHistory, runs: Sequence[RecordedRun]) -> Waste | None:
    """Each run counts at the size that it had, so a right-sized one has little left to spare."""
    parts = [
        (run.measured, 1, run.usage.memory_gib_seconds, run.usage.core_seconds)
        for run in runs
        if run.outcome == Outcome.SUCCEEDED and run.measured and is_enough(run.measured)
    ]
    # The record lists only the latest runs. The others are taken to be like the job's highest.
    if history.highest and (unlisted := total.runs - sum(bool(run.outcome) for run in runs)) > 0:
        memory = total.memory_gib_seconds - sum(run.usage.memory_gib_seconds for run in runs)
        cores = total.core_seconds - sum(run.usage.core_seconds for run in runs)
        parts.append((history.highest, unlisted, max(memory, 0), max(cores, 0)))
    if not parts:
        return None
    advice = advice_from(history)
    spare = sum(_spare(each, n, memory, advice.size) for each, n, memory, _ in parts if advice)
    idle = sum(_idle(each, n, cores) for each, n, _, cores in parts)
    return Waste(
        namespace=total.namespace,
        job=total.job,
        # A run may have begun before the first day.
        spare_memory_gib_seconds=round(min(spare, total.memory_gib_seconds), 3),
        idle_core_seconds=round(min(idle, total.core_seconds), 3),
        advice=advice,
    )


def _spare(measured: Measured, runs: int, gib_seconds: float, advised: RunSize) -> float:
    size = measured.sizing.size if measured.sizing else advised
    saved = total_memory(size) - total_memory(combined(min, size, advised))
    by_share = gib_seconds * saved / max(total_memory(size), 1)
    # Pods may request more than heap and overhead, and no advice saves any of that.
    return min(by_share, runs * measured.seconds * saved / 1024) if size.executors else by_share


def _idle(measured: Measured, runs: int, core_seconds: float) -> float:
    """`core_seconds` includes the driver's, so the tasks' time gives the executors' part."""
    if not measured.busy:
        return 0
    executors = min(runs * measured.task_seconds / measured.busy, core_seconds)
    return executors * (1 - measured.busy)
