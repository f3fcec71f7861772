"""What each run that ends adds to its job's history in the namespace's record."""

from collections.abc import Mapping
from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.measured import JobHistory, Measured, Peaks
from stoker.core.api.record import RecordedRun
from stoker.core.api.run_size import Resized, RunSize, combined, is_shrunk
from stoker.core.api.status import Outcome
from stoker.core.application.sampling.sums import highest
from stoker.core.application.sizing.advice import is_enough, shortage
from stoker.core.application.sizing.repeats import is_due_to_size
from stoker.core.kube.times import seconds_between

KEPT_DURATIONS = 5
KEPT_HISTORIES = 200
KEPT_FOR = 100 * 86400
"""Seconds. A quarterly job keeps its history."""
_YOUNG_GENERATION = 0.6
"""The share of a heap that the JVM may fill with garbage before it collects any."""


def usual_seconds(history: JobHistory | None) -> int:
    """The median duration; 0 if none is known."""
    seconds = sorted(history.seconds if history else ())
    return seconds[len(seconds) // 2] if seconds else 0


def without_sizes(history: JobHistory) -> JobHistory:
    return replace(history, asked=None, successes=0, highest=None, floor=None)


def history_after(
    history: JobHistory | None, run: RecordedRun, resized: Resized | None
) -> JobHistory | None:
    """A job has no history until it has succeeded."""
    has_succeeded, measured = run.outcome == Outcome.SUCCEEDED, run.measured
    if history is None and not has_succeeded:
        return None
    history = replace(history, last=run.end) if history else JobHistory(last=run.end)
    size = resized.given if resized else measured and measured.sizing and measured.sizing.size
    asked = resized.asked if resized else size
    if asked and asked != history.asked:
        history = replace(without_sizes(history), asked=asked)
    if size and _was_too_small(history, run, resized):
        floor = resized.fallback if resized else size
        history = replace(history, floor=combined(max, floor, history.floor or RunSize()))
    return _with_success(history, run) if has_succeeded else history


def _was_too_small(history: JobHistory, run: RecordedRun, resized: Resized | None) -> bool:
    """Any failure counts against a size with which the job has yet to succeed."""
    if run.measured and shortage(run.measured):
        return True
    if not (resized and is_shrunk(resized)):
        return False
    sizing = history.highest and history.highest.sizing
    is_proven = sizing and combined(max, resized.given, sizing.size) == resized.given
    has_failed = run.outcome == Outcome.FAILED
    return has_failed and (not is_proven or is_due_to_size(run.cause, run.message))


def _with_success(history: JobHistory, run: RecordedRun) -> JobHistory:
    seconds = (*history.seconds, max(int(seconds_between(run.start, run.end)), 0))
    history = replace(history, seconds=seconds[-KEPT_DURATIONS:])
    if (measured := run.measured) is None:
        return history
    history = replace(history, longest_idle=max(history.longest_idle, measured.longest_idle))
    if not is_enough(measured):
        return history
    return replace(
        history,
        longest_task=max(history.longest_task, measured.longest_task, 1),
        successes=history.successes + 1,
        highest=_highest(history.highest, measured),
    )


def _highest(earlier: Measured | None, latest: Measured) -> Measured:
    if not (earlier and earlier.sizing and latest.sizing):
        return latest
    was, now = earlier.sizing.size, latest.sizing.size
    driver = _in_smaller_heap(earlier.driver, was.driver_heap - now.driver_heap)
    executor = _in_smaller_heap(earlier.executor, was.executor_heap - now.executor_heap)
    busier = max(latest, earlier, key=lambda each: each.task_seconds / max(each.seconds, 1))
    return replace(
        latest,
        driver=highest(driver, latest.driver),
        executor=highest(executor, latest.executor),
        most_tasks=max(earlier.most_tasks, latest.most_tasks),
        task_seconds=busier.task_seconds,
        seconds=busier.seconds,
    )


def _in_smaller_heap(peaks: Peaks | None, less: int) -> Peaks | None:
    """The job has succeeded with that much less heap, so that much of an older peak was garbage."""
    garbage = max(int(_YOUNG_GENERATION * less), 0)
    return peaks and replace(peaks, heap=max(peaks.heap - garbage, 0))


def within_bounds(histories: Mapping[str, JobHistory], now: datetime) -> dict[str, JobHistory]:
    """Jobs that ran only once go first, so that a flood of those pushes out no recurring one."""
    recent = [job for job, each in histories.items() if seconds_between(each.last, now) < KEPT_FOR]
    recent.sort(key=lambda job: (len(histories[job].seconds) > 1, histories[job].last))
    return {job: histories[job] for job in recent[-KEPT_HISTORIES:]}
