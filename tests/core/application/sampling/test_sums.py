"""Each job, stage and executor counts once, though Spark forgets the old ones."""

import pytest
from msgspec import convert

from stoker.core.api.measured import Peaks, Progress
from stoker.core.api.sampled import EndedJobs, EndedStages
from stoker.core.application.sampling import sums
from stoker.core.application.sampling.rest_api import LARGEST, Executor, Job, Stage
from tests.core.application.sampling.drivers import MIB, epoch, spark_executor, spark_job, stage
from tests.support.tables import cases

EARLIER = EndedJobs(
    until=epoch(5),
    completed=100,
    failed=200,
    completed_stages=300,
    failed_stages=400,
    completed_tasks=500,
    failed_tasks=600,
)


def jobs(*documents):
    return convert(documents, list[Job])


def stages(*documents):
    return convert(documents, list[Stage])


def executors(*documents):
    return convert(documents, list[Executor])


def test_a_total_leaves_out_negative_counters_and_stays_exact_in_json():
    assert (sums.total([1, -5, 2]), sums.total([LARGEST], 1)) == (3, LARGEST)


def test_only_jobs_that_ended_since_the_last_sample_are_added():
    failed = spark_job(3, end=7, status="FAILED", numFailedStages=2, numFailedTasks=4)
    listed = jobs(
        spark_job(9, end=5), spark_job(10, end=6), spark_job(1, end=6), failed, spark_job()
    )
    assert sums.ended_jobs(EARLIER, listed) == EndedJobs(
        until=epoch(7),
        completed=102,
        failed=201,
        completed_stages=303,
        failed_stages=402,
        completed_tasks=514,
        failed_tasks=604,
    )
    assert sums.ended_jobs(EARLIER, []) == EARLIER


def test_the_counts_are_of_ended_and_running_jobs():
    skipping = spark_job(1, numSkippedTasks=4, numFailedTasks=3, numCompletedStages=5)
    retried = spark_job(12, numFailedStages=7)
    listed = jobs(skipping, retried, spark_job(9, end=5))
    assert sums.counts(EARLIER, listed) == Progress(
        completed_tasks=513,
        active_tasks=4,
        failed_tasks=603,
        total_tasks=518,
        completed_stages=305,
        active_stages=2,
        failed_stages=407,
        completed_jobs=100,
        active_jobs=2,
        failed_jobs=200,
    )
    assert sums.reported_stages(EARLIER, listed) == 712


def test_only_stages_that_ended_since_the_last_sample_are_added():
    earlier = EndedStages(
        until=epoch(5), count=10, run_time=100, gc_time=200, spilled_bytes=300, most_tasks=11
    )
    used = {"executorRunTime": 7, "jvmGcTime": 2, "memoryBytesSpilled": 5}
    listed = stages(
        stage(tasks=99, end=5, **used),
        stage(end=6, **used, diskBytesSpilled=1),
        stage(end=8, start=6, diskBytesSpilled=9),
        stage(tasks=3, start=7, **used),
        stage(tasks=99, start=None, status="PENDING"),
    )
    assert sums.ended_stages(earlier, listed, 42) == EndedStages(
        until=epoch(8),
        count=12,
        reported=42,
        run_time=107,
        gc_time=202,
        spilled_bytes=314,
        most_tasks=13,
    )
    assert sums.ended_stages(earlier, [], 0) == earlier


@cases(
    ("listed", "expected"),
    {
        "none": ([], 0),
        "one after the other": ([stage(tasks=3, end=5), stage(tasks=4, start=5, end=9)], 4),
        "at once": ([stage(tasks=3, end=6), stage(tasks=4, start=5, end=9)], 7),
        "both still run": ([stage(tasks=3), stage(tasks=4, start=5)], 7),
        "within a millisecond": ([stage(tasks=3, start=5, end=5)], 3),
    },
)
def test_the_most_tasks_that_could_run_at_once(listed, expected):
    assert sums.ended_stages(EndedStages(), stages(*listed), 0).most_tasks == expected


def test_records_are_all_that_stages_read_and_write():
    moved = stage(inputRecords=8, outputRecords=4, shuffleReadRecords=2, shuffleWriteRecords=1)
    assert sums.records_in(stages(moved, moved)) == 30


def test_a_stage_tells_how_long_its_tasks_take_once_one_has_finished():
    slow, unfinished = stage(2, executorRunTime=14_001), stage(0, executorRunTime=99_000)
    found = sums.longest_mean_task(stages(slow, unfinished, stage(1, executorRunTime=3000)))
    assert (found, type(found)) == (7, int)
    assert sums.longest_mean_task(stages(stage(1, executorRunTime=3000))) == 3
    assert sums.longest_mean_task(stages(unfinished)) == 0


@cases(
    ("executor", "expected"),
    {
        "throughout": ({}, 20_000),
        "added since": ({"added": 14}, 12_000),
        "removed since": ({"removed": 13}, 6000),
        "removed as the sample was read": ({"removed": 21}, 20_000),
        "removed before": ({"removed": 5}, 0),
        "a driver": ({"slots": 0}, 0),
        "nonsense": ({"removed": 5, "slots": -2}, 0),
    },
)
def test_slots_count_while_their_executor_is_registered(executor, expected):
    assert sums.slot_time(executors(spark_executor(**executor)), epoch(10), epoch(20)) == expected


JVM = {"JVMOffHeapMemory": 30, "DirectPoolMemory": 5}
WORKERS = {"ProcessTreePythonRSSMemory": 200, "ProcessTreeOtherRSSMemory": 7}


@cases(
    ("memory", "expected"),
    {
        "what the JVM counts": (JVM, {"outside_heap": 35}),
        "every process": (
            JVM | WORKERS | {"ProcessTreeJVMRSSMemory": 160},
            {"outside_heap": 267, "process_metrics": True},
        ),
        "a heap that is not all resident": (
            JVM | {"ProcessTreeJVMRSSMemory": 1 / MIB},
            {"outside_heap": 35, "process_metrics": True},
        ),
        "Spark's own": (
            {"OnHeapUnifiedMemory": 9, "OnHeapStorageMemory": 4},
            {"unified": 9, "storage": 4},
        ),
    },
)
def test_peaks(memory, expected):
    listed = convert([spark_executor(heap=100, memory=memory)], list[Executor], strict=False)
    assert sums.peaks_with(None, listed) == Peaks(
        heap=100, direct=memory.get("DirectPoolMemory", 0), **expected
    )


def test_an_executor_has_no_peaks_until_its_first_heartbeat():
    silent = executors(spark_executor(), spark_executor(peakMemoryMetrics=None))
    assert sums.peaks_with(None, silent) is None
    least = executors(spark_executor(peakMemoryMetrics={"JVMHeapMemory": 1}))
    assert sums.peaks_with(None, least) == Peaks(heap=1)


def test_each_peak_is_the_highest_of_any_executor_even_one_that_spark_has_forgotten():
    earlier = Peaks(heap=1, outside_heap=9, process_metrics=True, unified=2, storage=8)
    listed = executors(spark_executor(heap=5, memory={"OnHeapUnifiedMemory": 7}))
    expected = Peaks(heap=5, outside_heap=9, process_metrics=True, unified=7, storage=8)
    assert sums.peaks_with(earlier, listed) == expected


def test_a_little_memory_is_never_none():
    assert [sums.mebibytes(n) for n in (-5 * MIB, 0, 1, MIB, MIB + 1)] == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    ("part", "whole", "expected"),
    [(1, 3, "0.333"), (3, 1, "1"), (-1, 1, "0"), (1, 0, "0"), (-1, -1, "0"), (1, 9999, "0")],
)
def test_shares(part, whole, expected):
    assert str(sums.share(part, whole)) == expected
