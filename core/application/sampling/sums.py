"""Adds up one sample's jobs, stages and executors.

Spark forgets all but the latest jobs, stages and dead executors. So each is added to a running sum
once, by the time at which it ended.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from stoker.core.api.measured import Peaks, Progress
from stoker.core.api.sampled import ActiveStages, EndedJobs, EndedStages
from stoker.core.application.sampling.rest_api import (
    LARGEST,
    Executor,
    Job,
    Memory,
    Stage,
    milliseconds,
)

MIB = 1 << 20
_SUCCEEDED = "SUCCEEDED"


def total(numbers: Iterable[int], start: int = 0) -> int:
    """A sum that a status can hold, whatever a job has answered."""
    return min(start + sum(max(each, 0) for each in numbers), LARGEST)


def running(jobs: Sequence[Job]) -> list[Job]:
    return [job for job in jobs if job.status == "RUNNING"]


def ended_jobs(earlier: EndedJobs, jobs: Sequence[Job]) -> EndedJobs:
    ends = [(milliseconds(job.completion_time), job) for job in jobs]
    new = [job for end, job in ends if end > earlier.until]
    return EndedJobs(
        until=max([earlier.until, *(end for end, _ in ends)]),
        completed=total((job.status == _SUCCEEDED for job in new), earlier.completed),
        failed=total((job.status != _SUCCEEDED for job in new), earlier.failed),
        completed_stages=total((job.num_completed_stages for job in new), earlier.completed_stages),
        failed_stages=total((job.num_failed_stages for job in new), earlier.failed_stages),
        completed_tasks=total((job.num_completed_indices for job in new), earlier.completed_tasks),
        failed_tasks=total((job.num_failed_tasks for job in new), earlier.failed_tasks),
    )


def counts(ended: EndedJobs, jobs: Sequence[Job]) -> Progress:
    """The tasks that an ended job skipped or never ran are not in the total."""
    live = running(jobs)
    due = (max(job.num_tasks - job.num_skipped_tasks, job.num_completed_indices) for job in live)
    return Progress(
        completed_tasks=total((job.num_completed_indices for job in live), ended.completed_tasks),
        active_tasks=total(job.num_active_tasks for job in live),
        failed_tasks=total((job.num_failed_tasks for job in live), ended.failed_tasks),
        total_tasks=total(due, ended.completed_tasks),
        completed_stages=total((job.num_completed_stages for job in live), ended.completed_stages),
        active_stages=total(job.num_active_stages for job in live),
        failed_stages=total((job.num_failed_stages for job in live), ended.failed_stages),
        completed_jobs=ended.completed,
        active_jobs=len(live),
        failed_jobs=ended.failed,
    )


def reported_stages(ended: EndedJobs, jobs: Sequence[Job]) -> int:
    """How many stages have ended, going by the jobs."""
    progress = counts(ended, jobs)
    return total((progress.completed_stages, progress.failed_stages))


def ended_stages(earlier: EndedStages, stages: Sequence[Stage], reported: int) -> EndedStages:
    ends = [(milliseconds(stage.completion_time), stage) for stage in stages]
    new = [stage for end, stage in ends if end > earlier.until]
    return EndedStages(
        until=max([earlier.until, *(end for end, _ in ends)]),
        count=total([len(new)], earlier.count),
        reported=reported,
        run_time=total((stage.executor_run_time for stage in new), earlier.run_time),
        gc_time=total((stage.jvm_gc_time for stage in new), earlier.gc_time),
        spilled_bytes=total(map(_spill, new), earlier.spilled_bytes),
        most_tasks=max(earlier.most_tasks, most_tasks([*new, *active(stages)])),
    )


def active(stages: Sequence[Stage]) -> list[Stage]:
    return [stage for stage in stages if stage.status == "ACTIVE"]


def active_stages(stages: Sequence[Stage]) -> ActiveStages:
    return ActiveStages(
        run_time=total(stage.executor_run_time for stage in stages),
        gc_time=total(stage.jvm_gc_time for stage in stages),
        spilled_bytes=total(map(_spill, stages)),
    )


def _spill(stage: Stage) -> int:
    return max(stage.memory_bytes_spilled, stage.disk_bytes_spilled)


def most_tasks(stages: Sequence[Stage]) -> int:
    """Of the stages that overlapped in time. In the same millisecond, an end counts first."""
    starts = ((milliseconds(stage.submission_time), stage.num_tasks) for stage in stages)
    ends = ((milliseconds(stage.completion_time) or LARGEST, -stage.num_tasks) for stage in stages)
    at_once = accumulate(change for _, change in sorted([*starts, *ends]))
    return total([max([*at_once, *(stage.num_tasks for stage in stages)], default=0)])


def records_in(stages: Sequence[Stage]) -> int:
    return total(
        each.input_records
        + each.output_records
        + each.shuffle_read_records
        + each.shuffle_write_records
        for each in stages
    )


def longest_mean_task(stages: Sequence[Stage]) -> int:
    """Seconds. The list has no single task's time, only each stage's sum."""
    done = (stage for stage in stages if stage.num_complete_tasks > 0)
    return max([0, *(each.executor_run_time // each.num_complete_tasks // 1000 for each in done)])


def slot_time(executors: Sequence[Executor], since: int, until: int) -> int:
    """Each executor's `maxTasks`, times its milliseconds between these two times."""
    return total(
        max(each.max_tasks, 0)
        * (
            min(milliseconds(each.remove_time) or until, until)
            - max(milliseconds(each.add_time), since)
        )
        for each in executors
    )


def peaks_with(earlier: Peaks | None, executors: Iterable[Executor]) -> Peaks | None:
    """Until an executor's first heartbeat, Spark lists its peaks as 0."""
    found = (each.peak_memory_metrics for each in executors)
    known = [_peaks(each) for each in found if each and each.JVMHeapMemory > 0]
    return highest(earlier, *known)


def highest(*some: Peaks | None) -> Peaks | None:
    known = list(filter(None, some))
    if not known:
        return None
    return Peaks(
        heap=max(each.heap for each in known),
        outside_heap=max(each.outside_heap for each in known),
        process_metrics=any(each.process_metrics for each in known),
        unified=max(each.unified for each in known),
        storage=max(each.storage for each in known),
        direct=max(each.direct for each in known),
    )


def _peaks(memory: Memory) -> Peaks:
    """Python's workers are forked, so their shared pages count once each: too much, and safe."""
    counted_by_jvm = memory.JVMOffHeapMemory + memory.DirectPoolMemory
    jvm = max(memory.ProcessTreeJVMRSSMemory - memory.JVMHeapMemory, counted_by_jvm)
    outside = total((jvm, memory.ProcessTreePythonRSSMemory, memory.ProcessTreeOtherRSSMemory))
    return Peaks(
        heap=mebibytes(memory.JVMHeapMemory),
        outside_heap=mebibytes(outside),
        process_metrics=memory.ProcessTreeJVMRSSMemory > 0,
        unified=mebibytes(memory.OnHeapUnifiedMemory),
        storage=mebibytes(memory.OnHeapStorageMemory),
        direct=mebibytes(memory.DirectPoolMemory),
    )


def mebibytes(size: int) -> int:
    """Rounded up, so that a little is never none."""
    return max(-(-size // MIB), 0)


def share(part: float, whole: float) -> float:
    """From 0 to 1, in thousandths. Only 0 itself is left out of the JSON, and 0.0 is not it."""
    return (round(min(max(part / whole, 0), 1), 3) if whole > 0 else 0) or 0
