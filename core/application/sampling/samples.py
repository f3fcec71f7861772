"""Adds one sample to what is known of a driver."""

import re
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.measured import Progress
from stoker.core.api.sampled import Activity, NoAnswer, Sampled
from stoker.core.application.sampling import sums
from stoker.core.application.sampling.requests import BACK_OFF, COSTLY, Reading
from stoker.core.application.sampling.rest_api import Executor, Job, SparkApp
from stoker.core.kube.times import after, seconds_between, stamp

LONGEST_GAP = 90
"""Seconds between two samples. Anything may have happened in a longer gap, so it does not count."""

_DRIVER = "driver"
_NO_PROGRESS = Progress(completed_tasks=0, active_tasks=0, failed_tasks=0, total_tasks=0)
# Spark describes a stream's jobs itself, unless the job sets a description of its own.
_OF_A_STREAM = re.compile(r"\nrunId = [-0-9a-f]{36}\nbatch = |\AStreaming job (from|running) ")
_NEVER_ENDS = re.compile(r"\AStreaming job running receiver |\nbatch = init\Z")


def sampled_after(
    earlier: Sampled | None, pod_uid: str, reading: Reading, now: datetime
) -> Sampled:
    now = stamp(now)
    earlier = earlier or Sampled(pod_uid=pod_uid, at=now)
    if reading.application is None or reading.executors is None or reading.jobs is None:
        return _failed(earlier, reading.failure or NoAnswer.UNREADABLE, now)
    new = replace(earlier, at=now, answered_at=now, failure=None, failing_since=None)
    new = _with_jobs(new, reading.jobs, _slots(reading.executors))
    new = _with_stages(new, reading, sums.reported_stages(new.jobs, reading.jobs))
    new = _with_executors(new, reading.application, reading.executors)
    activity = _activity(reading.jobs, reading.executors)
    has_moved = _finished(new.progress) != _finished(earlier.progress)
    has_moved |= new.records != earlier.records
    # Without the active stages, nobody knows whether the tasks moved records.
    is_unknown = activity is Activity.TASKS and reading.active_failure
    was_seen = not (earlier.failure or is_unknown)
    return _with_activity(new, earlier, activity, was_seen, has_moved)


def _failed(earlier: Sampled, why: NoAnswer, now: datetime) -> Sampled:
    new = replace(earlier, at=now, failure=why, failing_since=earlier.failing_since or now)
    if why is not NoAnswer.REFUSED or earlier.answered_at is None:
        return new
    return _with_activity(new, earlier, Activity.REFUSING, was_seen=earlier.failure is why)


def _with_activity(
    new: Sampled, earlier: Sampled, activity: Activity, was_seen: bool, has_moved: bool = False
) -> Sampled:
    """Counts how long nothing has changed. A pause that has ended is one that this job may have."""
    gap = max(int(seconds_between(earlier.at, new.at)), 0)
    if activity is earlier.activity and not has_moved:
        return replace(new, lasted=earlier.lasted + gap) if was_seen and gap <= LONGEST_GAP else new
    if earlier.activity is Activity.TASKS:
        new = replace(new, longest_task=max(new.longest_task, earlier.lasted))
    if earlier.activity is Activity.IDLE:
        new = replace(new, longest_idle=max(new.longest_idle, earlier.lasted))
    return replace(new, activity=activity, since=new.at, lasted=0)


def _activity(jobs: Sequence[Job], executors: Sequence[Executor]) -> Activity:
    running = sums.running(jobs)
    if not running:
        return Activity.IDLE
    if not _slots(executors):
        return Activity.NO_EXECUTORS
    is_endless = all(_NEVER_ENDS.search(job.description) for job in running)
    return Activity.RECEIVING if is_endless else Activity.TASKS


def _slots(executors: Sequence[Executor]) -> int:
    return sums.total(each.max_tasks for each in executors if each.is_active)


def _finished(progress: Progress | None) -> tuple[int, int]:
    """How many tasks and how many jobs have ended."""
    progress = progress or _NO_PROGRESS
    return (
        progress.completed_tasks + progress.failed_tasks,
        progress.completed_jobs + progress.failed_jobs,
    )


def _with_jobs(sampled: Sampled, jobs: Sequence[Job], slots: int) -> Sampled:
    """Spark counts a task as active before it counts the one before it as ended."""
    ended, before = sums.ended_jobs(sampled.jobs, jobs), sampled.progress
    progress = sums.counts(ended, jobs)
    has_finished = _finished(progress)[0] != _finished(before)[0]
    last = sampled.at if has_finished else before.last_task_time if before else None
    is_stream = sampled.is_stream or any(_OF_A_STREAM.search(j.description) for j in jobs)
    progress = replace(
        progress, last_task_time=last, active_tasks=min(progress.active_tasks, slots)
    )
    return replace(sampled, jobs=ended, progress=progress, is_stream=is_stream)


def _with_stages(sampled: Sampled, reading: Reading, reported: int) -> Sampled:
    if reading.stages_failure in COSTLY:
        sampled = replace(sampled, stages_not_before=after(sampled.at, BACK_OFF))
    if reading.active_failure:
        return sampled
    stages = reading.stages or ()
    active = sums.active(stages)
    if reading.has_all_stages:
        ended = sums.ended_stages(sampled.stages, stages, reported)
        sampled = replace(sampled, stages=ended, stages_not_before=None)
    most_tasks = max(sampled.stages.most_tasks, sums.most_tasks(active))
    return replace(
        sampled,
        stages=replace(sampled.stages, most_tasks=most_tasks),
        active_stages=sums.active_stages(active),
        records=sums.records_in(active),
        stages_under_way=bool(active) and all(each.num_complete_tasks > 0 for each in active),
        longest_task=max(sampled.longest_task, sums.longest_mean_task(stages)),
    )


def _with_executors(sampled: Sampled, app: SparkApp, listed: Sequence[Executor]) -> Sampled:
    drivers = [each for each in listed if each.id == _DRIVER]
    executors = [each for each in listed if each.id != _DRIVER]
    start, uptime = app.attempts[0].start_time_epoch, app.attempts[0].duration
    clock = max(sampled.clock, sums.total((start, uptime)))
    active = sampled.progress.active_tasks if sampled.progress and sampled.clock else 0
    return replace(
        sampled,
        clock=clock,
        slot_time=sums.total([sums.slot_time(listed, sampled.clock, clock)], sampled.slot_time),
        busy_time=sums.total([active * (clock - sampled.clock)], sampled.busy_time),
        executors=sum(each.is_active for each in executors),
        tasks_per_executor=max([sampled.tasks_per_executor, *(e.max_tasks for e in executors)]),
        driver=sums.peaks_with(sampled.driver, drivers),
        executor=sums.peaks_with(sampled.executor, executors),
        driver_gc=max([0, *(sums.share(e.totalGCTime, e.total_duration) for e in drivers)]),
    )
