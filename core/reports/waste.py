"""Ranks jobs by the memory that their advice would have saved, and by their idle cores."""

from bisect import insort
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.measured import JobHistory, Measured
from stoker.core.api.record import RecordedRun, day_of
from stoker.core.api.run_size import RunSize, combined, total_memory
from stoker.core.api.status import Outcome
from stoker.core.application.reports.measurement import Advice, advice_from, advised_size
from stoker.core.application.sizing.advice import is_enough
from stoker.core.reports.job_runs import all_runs
from stoker.core.reports.records import History
from stoker.core.reports.usage_totals import UsageReport, Used, size_by

ABOUT_WASTE = (
    "Spare is the memory that the job's advice would have saved. Idle is the time in which an "
    "executor's core ran no task. Both are estimates, from successful runs that were measured."
)
MOST_COMPARED = 1000
"""A page compares only this many jobs, those that used the most memory, as advice takes time."""


class Waste(Struct, frozen=True, kw_only=True, rename="camel"):
    """Of one job, on a report's days. `-o json` prints it, so fields stay."""

    namespace: str
    job: str
    spare_memory_gib_seconds: float
    idle_core_seconds: float
    advice: Advice | None = None


def waste_ranking(
    histories: Sequence[History], report: UsageReport, most: int | None = None
) -> list[Waste]:
    """The most spare memory comes first. A job with no well measured success is left out.

    `most` is the length of a page. Without it, every job is ranked.
    """
    jobs = {each.namespace: each.of_jobs() for each in histories}
    runs = {each.namespace: _runs_by_job(each) for each in histories}
    largest = sorted(report.jobs, key=size_by("memory"), reverse=True)
    ranking: list[Waste] = []
    for total in largest[:MOST_COMPARED] if most else largest:
        # No job has more to spare than it used.
        if len(ranking) == most and ranking[-1].spare_memory_gib_seconds > total.memory_gib_seconds:
            break
        if (history := jobs[total.namespace].get(total.job)) and history.highest:
            its_runs = runs[total.namespace][total.job]
            listed = [run for run in its_runs if _is_listed(run, report.first_day)]
            if waste := _of_job(total, history, listed):
                insort(ranking, waste, key=_rank)
                del ranking[most or len(ranking) :]
    return [replace(w, advice=advice_from(jobs[w.namespace][w.job])) for w in ranking]


def page_notes(ranking: Sequence[Waste], report: UsageReport, most: int) -> list[str]:
    """What a page of the ranking leaves out."""
    if len(report.jobs) > MOST_COMPARED:
        left = f"Only the {MOST_COMPARED:,} jobs that used the most memory are compared here."
    elif len(ranking) == most:
        left = f"These are the first {most} jobs."
    else:
        return []
    return [f"{left} The command stoker usage lists them all."]


def _runs_by_job(history: History) -> defaultdict[str, list[RecordedRun]]:
    found = defaultdict(list)
    for run in all_runs(history):
        found[run.job].append(run)
    return found


def _rank(waste: Waste) -> tuple[float, float, str]:
    return -waste.spare_memory_gib_seconds, -waste.idle_core_seconds, waste.job


def _is_listed(run: RecordedRun, first: date) -> bool:
    """A full record drops what was measured of its oldest runs. They count as unlisted."""
    is_bare = run.measured is None and run.outcome == Outcome.SUCCEEDED
    return not is_bare and day_of(run.end) >= first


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
    size = advised_size(history)
    spare = sum(_spare(each, n, memory, size) for each, n, memory, _ in parts) if size else 0
    idle = sum(_idle(each, n, cores) for each, n, _, cores in parts)
    return Waste(
        namespace=total.namespace,
        job=total.job,
        # A run may have begun before the first day.
        spare_memory_gib_seconds=round(min(spare, total.memory_gib_seconds), 3),
        idle_core_seconds=round(min(idle, total.core_seconds), 3),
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
