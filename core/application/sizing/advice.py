"""The size that a job needs, from what its runs were measured to use.

Every figure here errs on the large side: the peak heap includes garbage, and the memory outside it
counts the pages that Python's workers share more than once.
"""

from bisect import bisect_left
from math import ceil

from msgspec.structs import replace

from stoker.core.api.measured import JobHistory, Measured, Peaks, Sizing
from stoker.core.api.run_size import RunSize, combined, total_memory

LEAST_SEEN = 0.75
HEAVY_GC = 0.2
"""A job that fills a cache spends about a tenth in a heap that is many times too large."""
MARGIN = 1.25
SUCCESSES = 3
"""How many measured successes come before the first smaller run."""
WORTH_CHANGING = 0.9
"""A heap or an overhead shrinks only to this share of its size, or less."""
WORTH_SHRINKING = 0.8
"""A job that needs more than this share of what it asks for is left alone."""
ADDED_TIME = 0.1
"""The share of its time that fewer executors may add to a run."""

_RESERVED = 300
"""The MiB of the heap that Spark keeps out of its unified memory."""
_ROUNDED_TO = 64


def is_enough(measured: Measured) -> bool:
    """Whether the samples saw enough of the run to advise on it."""
    sizing = measured.sizing
    has_roles = sizing and measured.driver and (measured.executor or not sizing.size.executor_heap)
    return bool(has_roles) and measured.seen >= LEAST_SEEN and measured.most_tasks > 0


def shortage(measured: Measured) -> str:
    """How the run showed that it had no memory to spare; empty if it did not."""
    if measured.executors_out_of_memory:
        return "executors ran out of memory"
    if measured.spill:
        return "it spilled"
    is_heavy = max(measured.gc, measured.driver_gc) > HEAVY_GC
    return "it spent over a fifth of its time in garbage collection" if is_heavy else ""


def advice_for_run(measured: Measured) -> RunSize | None:
    """A smaller size, from one successful run. None if it fits, or the evidence is thin."""
    if not (measured.sizing and is_enough(measured)) or shortage(measured):
        return None
    size = measured.sizing.size
    return _if_worth_it(_needed(measured, measured.sizing, size, RunSize()), size)


def advice_for_job(history: JobHistory) -> RunSize | None:
    """A smaller size than the manifest's, from the highest figures of a recurring job."""
    highest, asked = history.highest, history.asked
    if not (highest and highest.sizing and asked and history.successes >= SUCCESSES):
        return None
    return _if_worth_it(_needed(highest, highest.sizing, asked, history.floor or RunSize()), asked)


def step_towards(advice: RunSize, last_good: RunSize) -> RunSize:
    """Nothing shrinks by more than half from one run to the next."""
    return combined(lambda wanted, had: max(wanted, ceil(had / 2)), advice, last_good)


def _if_worth_it(needed: RunSize, asked: RunSize) -> RunSize | None:
    return needed if total_memory(needed) <= WORTH_SHRINKING * total_memory(asked) else None


def _needed(measured: Measured, sizing: Sizing, asked: RunSize, floor: RunSize) -> RunSize:
    size, driver, executor = sizing.size, measured.driver or Peaks(), measured.executor or Peaks()
    least = combined(max, sizing.least, floor)
    count = max(_executors(measured, sizing, asked), least.executors)
    wanted = RunSize(
        driver_heap=_heap(driver, size.driver_heap, sizing.memory_fraction),
        driver_overhead=_overhead(driver, size.driver_overhead),
        executor_heap=_heap(
            _sharing_cache(executor, size.executors, count),
            size.executor_heap,
            sizing.memory_fraction,
        ),
        executor_overhead=_overhead(executor, size.executor_overhead),
    )
    wanted = combined(_unless_close, combined(max, wanted, least), size)
    # A pod's limit is the sum of both, so what the overhead lacks has come out of unused heap.
    wanted = replace(
        wanted,
        driver_heap=wanted.driver_heap + max(wanted.driver_overhead - asked.driver_overhead, 0),
        executor_heap=wanted.executor_heap
        + max(wanted.executor_overhead - asked.executor_overhead, 0),
        executors=count,
    )
    return combined(min, wanted, asked)


def _unless_close(wanted: int, had: int) -> int:
    return max(wanted, had) if wanted > WORTH_CHANGING * had else wanted


def _heap(peaks: Peaks, had: int, memory_fraction: float) -> int:
    """Garbage fills any heap, so a peak never makes one grow. Spark's own count does."""
    peak = max(peaks.heap, peaks.direct)
    return max(min(_rounded(peak * MARGIN), had), _heap_for_spark(peaks, memory_fraction))


def _heap_for_spark(peaks: Peaks, memory_fraction: float) -> int:
    return _rounded(peaks.unified * MARGIN / memory_fraction + _RESERVED)


def _overhead(peaks: Peaks, had: int) -> int:
    return _rounded(peaks.outside_heap * MARGIN) if peaks.process_metrics else had


def _rounded(size: float) -> int:
    return ceil(size / _ROUNDED_TO) * _ROUNDED_TO


def _sharing_cache(peaks: Peaks, had: int, count: int) -> Peaks:
    """The peaks of one of `count` executors that hold what `had` executors cached."""
    more = max(ceil(peaks.storage * had / max(count, 1)) - peaks.storage, 0)
    return replace(peaks, heap=peaks.heap + more, unified=peaks.unified + more)


def _executors(measured: Measured, sizing: Sizing, asked: RunSize) -> int:
    """The fewest that hold the cache, and that have room for every task or add little time."""
    had, slots, peaks = sizing.size.executors, measured.tasks_per_executor, measured.executor
    if not (had and slots and peaks and asked.executors):
        return had
    work = measured.task_seconds / slots
    time_as_asked = work / asked.executors
    in_time = ceil(work / (time_as_asked + ADDED_TIME * max(measured.seconds, 1)))
    count = max(min(ceil(measured.most_tasks / slots), in_time), 1)

    def holds_cache(executors: int) -> bool:
        heap = _heap_for_spark(_sharing_cache(peaks, had, executors), sizing.memory_fraction)
        return heap <= sizing.size.executor_heap

    return count + bisect_left(range(count, had), True, key=holds_cache)
