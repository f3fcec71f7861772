"""What each run adds to its job's history."""

import pytest
from msgspec.structs import replace

from stoker.core.api.measured import JobHistory, Peaks
from stoker.core.api.record import RecordedRun
from stoker.core.application.sizing.history import history_after, usual_seconds, within_bounds
from tests.core.application.sizing.measurements import (
    ASKED,
    DRIVER,
    EXECUTOR,
    HALF,
    NEEDED,
    history,
    measured,
    resized,
    size,
)
from tests.support.builders import at
from tests.support.recorded import DAY
from tests.support.tables import cases


def run(used=None, outcome="Succeeded", cause="", end=70, message=""):
    more = {"message": message, "start": at(10), "end": at(end)}
    return RecordedRun(name="a", job="a", outcome=outcome, cause=cause, measured=used, **more)


def test_a_job_has_no_history_until_it_succeeds():
    assert history_after(None, run(measured(), "Failed"), None) is None
    assert history_after(None, run(), None) == JobHistory(last=at(70), seconds=(60,))
    assert history_after(None, run(end=0), None).seconds == (0,)


def test_the_usual_time_is_the_median_of_the_last_five_successes():
    after = history_after(history(seconds=(1, 90, 20, 70, 30)), run(), None)
    assert after == history(last=at(70), seconds=(90, 20, 70, 30, 60))
    assert (usual_seconds(after), usual_seconds(history()), usual_seconds(None)) == (60, 0, 0)


def test_a_measured_success_counts():
    used = measured(longest_task=7, longest_idle=8)
    first = history_after(None, run(used), None)
    expected = history(last=at(70), seconds=(60,), successes=1, highest=used)
    assert first == replace(expected, longest_task=7, longest_idle=8)
    second = history_after(first, run(measured()), None)
    assert (second.successes, second.longest_task, second.longest_idle) == (2, 7, 8)


def test_short_tasks_are_known_tasks():
    assert history_after(None, run(measured()), None).longest_task == 1


def test_a_run_that_was_hardly_seen_tells_only_of_its_pauses():
    after = history_after(history(), run(measured(seen=0.5, longest_task=7, longest_idle=8)), None)
    assert after == history(last=at(70), seconds=(60,), longest_idle=8)


@pytest.mark.parametrize(
    ("used", "given"), [(measured(HALF), None), (None, resized(NEEDED, asked=HALF))]
)
def test_another_size_in_the_manifest_starts_the_count_again(used, given):
    after = history_after(history(floor=NEEDED, seconds=(5,)), run(used, "Suspended"), given)
    assert after == JobHistory(last=at(70), seconds=(5,), asked=HALF)


@cases(
    ("ended", "given", "floor"),
    {
        "a shrunk run succeeds": (run(measured(HALF)), resized(), None),
        "it spills": (run(measured(NEEDED, spill=1)), resized(NEEDED, HALF), HALF),
        "a job spills at its own size": (run(measured(spill=1)), None, ASKED),
        "a size that is not known": (run(measured(spill=1, sizing=None)), None, None),
        "any failure at a new size": (run(None, "Failed"), resized(NEEDED, HALF), HALF),
        "an eviction at a new size": (run(None, "Disrupted"), resized(NEEDED, HALF), None),
        "a failure at a size that has worked": (run(None, "Failed"), resized(), None),
        "unless it ran out of memory": (run(None, "Failed", "DriverHeapOOM"), resized(), ASKED),
        "or out of direct memory": (
            run(None, "Failed", message="DirectMemoryFull: x"),
            resized(),
            ASKED,
        ),
        "a failure at a larger size": (
            run(None, "Failed"),
            resized(replace(HALF, driver_heap=3000)),
            None,
        ),
        "a refusal": (run(None, "Refused", "Refused"), resized(NEEDED, HALF), None),
        "a failure at its own size": (run(None, "Failed", "DriverHeapOOM"), resized(ASKED), None),
        "without right-sizing": (run(measured(), "Failed", "DriverHeapOOM"), None, None),
    },
)
def test_the_floor(ended, given, floor):
    assert history_after(history(highest=measured(HALF)), ended, given).floor == floor


def test_the_floor_never_drops():
    earlier = history(floor=size(3000, 0, 0, 0, 0), highest=None)
    after = history_after(earlier, run(None, "Failed"), resized(NEEDED, HALF))
    assert after.floor == replace(HALF, driver_heap=3000)


def highest(earlier, latest):
    given = resized(latest.sizing.size)
    return history_after(history(highest=earlier), run(latest), given).highest


def test_the_highest_figures_stand_with_the_times_of_the_busiest_run():
    quiet = measured(
        driver=replace(DRIVER, heap=900), task_seconds=900, seconds=200, most_tasks=101
    )
    busy = measured(executor=replace(EXECUTOR, heap=1700))
    expected = replace(busy, driver=quiet.driver, most_tasks=101)
    assert (highest(quiet, busy), highest(busy, quiet)) == (expected, expected)
    instant = measured(task_seconds=9, seconds=0)
    assert highest(instant, busy).task_seconds == 9


@pytest.mark.parametrize(
    ("heap", "was", "now", "expected"),
    [
        (4000, ASKED, HALF, (2772, 1543)),
        (4000, HALF, ASKED, (4000, 4000)),
        (9, ASKED, HALF, (0, 0)),
    ],
)
def test_a_success_with_less_heap_shows_that_an_older_peak_had_garbage(heap, was, now, expected):
    earlier = measured(was, driver=Peaks(heap=heap), executor=Peaks(heap=heap))
    found = highest(earlier, measured(now, driver=Peaks(), executor=Peaks()))
    assert (found.driver.heap, found.executor.heap, found.sizing.size) == (*expected, now)


def test_a_history_lasts_a_hundred_days():
    histories = {"old": history(), "recent": history(last=at(1))}
    assert within_bounds(histories, at(100 * DAY)) == {"recent": histories["recent"]}


def test_jobs_that_ran_once_push_out_no_recurring_one():
    once = {str(n): history(last=at(n), seconds=(1,)) for n in range(200, 0, -1)}
    kept = within_bounds({"nightly": history(seconds=(1, 1))} | once, at(999))
    assert kept.keys() == {"nightly", *once} - {"1"}
