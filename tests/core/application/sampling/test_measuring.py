"""What a run used, from its samples."""

import pytest
from msgspec.structs import replace

from stoker.core.api.causes import ExecutorDeaths
from stoker.core.api.measured import Measured, Peaks, Sizing
from stoker.core.api.run_size import RunSize
from stoker.core.api.sampled import ActiveStages, Activity, EndedStages
from stoker.core.api.status import Ledger, Status
from stoker.core.application.sampling.measuring import latest_sample, measured_by
from tests.core.application.sampling.drivers import MIB, UID, known, progress
from tests.support.builders import at
from tests.support.tables import cases

SIZING = Sizing(size=RunSize(), least=RunSize(), heartbeat_seconds=2)
LEAST = known(answered_at=at(90), progress=progress())


def status(deaths=None, **ledger):
    ledger = Ledger(format=1, **{"driver_uid": UID, "running_since": at(0)} | ledger)
    return Status(ledger=ledger, executor_deaths=deaths)


def measured(end=100, **fields):
    return measured_by(status(), replace(LEAST, **fields), at(end))


def test_everything_that_is_measured():
    sampled = replace(
        LEAST,
        progress=progress(completed_stages=3, failed_stages=1),
        driver=Peaks(heap=1),
        executor=Peaks(heap=2),
        driver_gc=0.03,
        slot_time=400_000,
        tasks_per_executor=4,
        longest_task=5,
        longest_idle=6,
        stages=EndedStages(
            count=2, run_time=60_000, gc_time=1500, spilled_bytes=4 * MIB, most_tasks=8
        ),
        active_stages=ActiveStages(run_time=40_000, gc_time=500, spilled_bytes=3 * MIB),
    )
    deaths = ExecutorDeaths(container_oom=2, heap_oom=1)
    assert measured_by(status(deaths, sizing=SIZING), sampled, at(100)) == Measured(
        seen=0.44,
        driver=Peaks(heap=1),
        executor=Peaks(heap=2),
        busy=0.25,
        gc=0.02,
        driver_gc=0.03,
        spill=7,
        task_seconds=100,
        seconds=100,
        most_tasks=8,
        tasks_per_executor=4,
        longest_task=5,
        longest_idle=6,
        executors_out_of_memory=3,
        sizing=SIZING,
    )


def test_the_peaks_of_the_last_heartbeat_and_the_tail_are_not_seen():
    assert measured() == Measured(seen=0.8, seconds=100)
    assert (measured(end=50).seen, measured(answered_at=at(5)).seen) == (1, 0)
    assert measured(end=-5) == Measured(seen=0)


def test_an_answer_after_the_end_does_not_make_up_for_stages_that_were_missed():
    half = {"progress": progress(completed_stages=2), "stages": EndedStages(count=1)}
    assert measured(end=50, **half).seen == 0.5


@pytest.mark.parametrize(("busy_time", "seconds", "busy"), [(5500, 5, 0.55), (99_000, 10, 1)])
def test_a_stage_that_never_ended_counts_by_its_active_tasks(busy_time, seconds, busy):
    found = measured(busy_time=busy_time, slot_time=10_000, progress=progress(active_tasks=3))
    assert (found.task_seconds, found.busy, found.most_tasks) == (seconds, busy, 3)


@cases(
    ("ended", "busy_time", "gc"),
    {
        "no task has ended": (0, 100_000, 0.05),
        "short tasks have ended and long ones run": (10_000, 100_000, 0.05),
        "sampling missed most tasks": (50_000, 10_000, 0.1),
    },
)
def test_the_gc_of_running_tasks_is_a_share_of_their_time_too(ended, busy_time, gc):
    active = ActiveStages(run_time=ended, gc_time=5000)
    assert measured(active_stages=active, busy_time=busy_time, slot_time=200_000).gc == gc


def test_the_time_of_executors_that_spark_has_forgotten_counts_for_gc():
    stages = EndedStages(run_time=50_000, gc_time=5000)
    assert measured(stages=stages, slot_time=10_000).gc == 0.1


@pytest.mark.parametrize(
    ("activity", "expected"),
    [(Activity.TASKS, (70, 0)), (Activity.IDLE, (0, 70)), (Activity.REFUSING, (0, 0))],
)
def test_the_pause_in_which_a_run_ends_counts_too(activity, expected):
    found = measured(activity=activity, lasted=70)
    assert (found.longest_task, found.longest_idle) == expected


@cases(
    ("ledger", "sampled"),
    {
        "no sample": ({}, None),
        "no answer": ({}, replace(LEAST, answered_at=None)),
        "no counts": ({}, replace(LEAST, progress=None)),
        "another driver's": ({}, replace(LEAST, pod_uid="other")),
        "it never ran": ({"running_since": None}, LEAST),
    },
)
def test_nothing_is_measured(ledger, sampled):
    assert measured_by(status(**ledger), sampled, at(100)) is None


def test_a_new_leader_goes_by_the_stored_samples_until_it_has_its_own():
    stored, other = status(sampled=known(1)), known(3, pod_uid="other")
    found = [latest_sample(stored, each) for each in (None, other, known(2))]
    assert found == [known(1), known(1), known(2)]
