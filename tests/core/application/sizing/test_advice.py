"""The size that a job needs, from what was measured."""

import pytest
from msgspec.structs import asdict, replace

from stoker.core.api.measured import Peaks
from stoker.core.api.run_size import RunSize
from stoker.core.application.sizing.advice import (
    advice_for_job,
    advice_for_run,
    is_enough,
    shortage,
    step_towards,
)
from tests.core.application.sizing.measurements import (
    ASKED,
    DRIVER,
    EXECUTOR,
    HALF,
    LEAST,
    NEEDED,
    history,
    measured,
    size,
)
from tests.support.tables import cases

LOCAL = size(4096, 1024, 0, 0, 0)


def executor(**peaks):
    return {"executor": replace(EXECUTOR, **peaks)}


@cases(
    ("changes", "expected"),
    {
        "three quarters": ({"seen": 0.75}, True),
        "less": ({"seen": 0.749}, False),
        "one task": ({"most_tasks": 1}, True),
        "none": ({"most_tasks": 0}, False),
        "no size": ({"sizing": None}, False),
        "nothing of the driver": ({"driver": None}, False),
        "nothing of the executors": ({"executor": None}, False),
        "it has none": ({"executor": None, "had": LOCAL}, True),
    },
)
def test_thin_evidence_gives_no_advice(changes, expected):
    run = measured(**changes)
    assert (is_enough(run), bool(advice_for_run(run))) == (expected, expected)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"executors_out_of_memory": 1}, "executors ran out of memory"),
        ({"spill": 1}, "it spilled"),
        ({"gc": 0.201}, "it spent over a fifth of its time in garbage collection"),
        ({"driver_gc": 0.201}, "it spent over a fifth of its time in garbage collection"),
        ({"gc": 0.2, "driver_gc": 0.2}, ""),
    ],
)
def test_a_run_with_no_memory_to_spare_gives_no_advice(changes, expected):
    run = measured(**changes)
    assert (shortage(run), advice_for_run(run)) == (expected, None if expected else NEEDED)


@cases(
    ("changes", "expected"),
    {
        "the peaks and a quarter": ({}, {}),
        "just within a step": (executor(heap=1638, storage=9), {}),
        "rounded up": (executor(heap=1639), {"executor_heap": 2112}),
        "Spark's own memory must fit": (executor(unified=1200), {"executor_heap": 2816}),
        "in its fraction of the heap": (
            executor(unified=1200) | {"fraction": 0.5, "driver": replace(DRIVER, unified=400)},
            {"executor_heap": 3328, "driver_heap": 1344},
        ),
        "without process metrics the overhead keeps its MiB": (
            executor(process_metrics=False) | {"driver": replace(DRIVER, process_metrics=False)},
            {"executor_overhead": 2048, "driver_overhead": 1024},
        ),
        "what the overhead lacks stays in the heap": (
            executor(outside_heap=2048) | {"driver": replace(DRIVER, outside_heap=1024)},
            asdict(size(1280, 1024, 2560, 2048, 4)),
        ),
        "direct buffers fit within the heap's size": (
            executor(direct=2048),
            {"executor_heap": 2560},
        ),
        "never less than the manifest allows": (
            {"least": replace(LEAST, driver_heap=3000)},
            {"driver_heap": 3000},
        ),
        "a tenth less is worth it": (
            {
                "had": replace(ASKED, driver_overhead=1000),
                "least": replace(LEAST, driver_overhead=900),
            },
            {"driver_overhead": 900},
        ),
        "a smaller change is not": (
            {
                "had": replace(ASKED, driver_overhead=1000),
                "least": replace(LEAST, driver_overhead=901),
            },
            {"driver_overhead": 1000},
        ),
        "a local master": (
            {"had": LOCAL, "least": size(512, 384, 0, 0, 0), "executor": None},
            {"executor_heap": 0, "executor_overhead": 0, "executors": 0},
        ),
        "dynamic allocation": (
            {"had": replace(ASKED, executors=0), "least": replace(LEAST, executors=0)}
            | executor(storage=999),
            {"executors": 0},
        ),
    },
)
def test_the_memory_that_a_run_needed(changes, expected):
    assert advice_for_run(measured(**changes)) == replace(NEEDED, **expected)


@cases(
    ("changes", "count", "heap"),
    {
        "room for every task": ({"most_tasks": 5}, 3, 2048),
        "one is enough": ({"most_tasks": 2}, 1, 2048),
        "a tenth more time": ({"task_seconds": 80}, 2, 2048),
        "no more than that": ({"task_seconds": 81}, 3, 2048),
        "no work": ({"task_seconds": 0}, 1, 2048),
        "no time": ({"task_seconds": 1, "seconds": 0}, 3, 2048),
        "executors that never said their cores": ({"tasks_per_executor": 0}, 4, 2048),
        "fewer share the cache": ({"most_tasks": 4} | executor(storage=500), 2, 2688),
        "and Spark's memory grows with it": (
            {"most_tasks": 2} | executor(storage=500, unified=500),
            1,
            4480,
        ),
        "enough to hold the cache": (
            {"most_tasks": 2} | executor(storage=1890, unified=1890),
            2,
            8192,
        ),
        "in the heap's fraction": (
            {"most_tasks": 2, "fraction": 0.5} | executor(storage=1890, unified=1890),
            3,
            6656,
        ),
    },
)
def test_the_executors_that_a_run_needed(changes, count, heap):
    assert advice_for_run(measured(**changes)) == replace(
        NEEDED, executors=count, executor_heap=heap
    )


def test_a_cache_that_needs_every_executor_keeps_them_all():
    run = measured(most_tasks=2, **executor(storage=3000, unified=3000))
    assert advice_for_run(run) == replace(NEEDED, executor_heap=6592)


@pytest.mark.parametrize(("least", "is_advised"), [(3488, True), (3489, False)])
def test_a_job_that_needs_over_four_fifths_is_left_alone(least, is_advised):
    had, floor = size(4000, 1000, 0, 0, 0), size(least, 0, 0, 0, 0)
    assert bool(advice_for_run(measured(had, floor, executor=None))) is is_advised


def test_a_job_gets_advice_after_three_measured_successes():
    assert advice_for_job(history()) == NEEDED
    for thin in {"successes": 2}, {"asked": None}, {"highest": None}:
        assert advice_for_job(history(**thin)) is None
    assert advice_for_job(history(highest=measured(sizing=None))) is None


def test_the_floor_holds_and_its_executors_share_the_cache():
    highest = measured(most_tasks=2, **executor(storage=500))
    found = advice_for_job(history(highest=highest, floor=RunSize(driver_heap=2000, executors=2)))
    assert found == size(2000, 512, 2688, 1024, 2)
    assert advice_for_job(history(floor=ASKED)) is None


@cases(
    ("changes", "expected"),
    {
        "garbage never makes a heap grow": (executor(heap=2048), {}),
        "Spark's own memory does": (executor(unified=1200), {"executor_heap": 2816}),
        "so does memory outside the heap": (
            executor(outside_heap=880),
            {"executor_overhead": 1152},
        ),
        "the overhead stays as it was without a figure": (
            {"executor": Peaks(heap=1600), "driver": Peaks(heap=1024)},
            {},
        ),
    },
)
def test_a_job_that_has_shrunk(changes, expected):
    found = advice_for_job(history(highest=measured(NEEDED, **changes)))
    assert found == replace(NEEDED, **expected)


def test_a_job_with_more_work_gets_its_executors_back_and_their_heaps_stay():
    highest = measured(replace(NEEDED, executors=2), **executor(storage=500))
    assert advice_for_job(history(highest=highest)) == NEEDED


def test_a_step_takes_at_most_half():
    assert step_towards(NEEDED, ASKED) == HALF
    assert step_towards(LEAST, replace(LEAST, executors=5)).executors == 3
    assert step_towards(ASKED, NEEDED) == ASKED
