"""Which failed runs are repeated at no cost, and at what size."""

from msgspec.structs import replace

from stoker.core.api.causes import CauseClass, ExecutorDeaths, RunCause
from stoker.core.api.status import Outcome, PastRun
from stoker.core.application.sizing.repeats import after_failure, fallback_for, is_repeated
from tests.core.application.sizing.measurements import ASKED, HALF, NEEDED, resized, size
from tests.support.builders import at

FAILED = PastRun(number=1, start=at(0), end=at(1), outcome=Outcome.FAILED, resized=resized())
OUT_OF_MEMORY = replace(FAILED, cause=RunCause(class_=CauseClass.DRIVER_HEAP_OOM))


def test_the_causes_that_may_come_from_the_size():
    repeated = {c for c in CauseClass if is_repeated(replace(FAILED, cause=RunCause(class_=c)))}
    out_of_memory = {each for each in CauseClass if each.endswith("OOM")}
    assert repeated == out_of_memory | {CauseClass.REFUSED, CauseClass.EXECUTORS_REFUSED}


def test_only_a_shrunk_run_that_failed_is_repeated():
    repeated = {each for each in Outcome if is_repeated(replace(OUT_OF_MEMORY, outcome=each))}
    assert repeated == {Outcome.FAILED, Outcome.REFUSED}
    assert not is_repeated(replace(OUT_OF_MEMORY, resized=None))
    assert not is_repeated(replace(OUT_OF_MEMORY, resized=resized(ASKED)))


def test_executors_that_ran_out_of_memory_count_whatever_failed_the_run():
    deaths = (
        {"heap_oom": 1},
        {"container_oom": 1},
        {"heap_oom": 1, "container_oom": 1},
        {"other": 1},
    )
    found = [is_repeated(replace(FAILED, executor_deaths=ExecutorDeaths(**d))) for d in deaths]
    assert found == [True, True, True, False]


def test_the_fallback_is_the_last_good_size_or_else_twice_as_much():
    assert fallback_for(NEEDED, HALF, ASKED) == HALF
    assert fallback_for(replace(NEEDED, driver_heap=3000), HALF, ASKED).driver_heap == 3000
    assert fallback_for(NEEDED, ASKED, HALF) == HALF
    assert fallback_for(NEEDED, NEEDED, ASKED) == size(2048, 1024, 4096, 2048, 4)


def test_failures_lead_back_to_the_size_that_was_asked_for():
    assert after_failure(FAILED, resized(NEEDED, HALF)) == resized(HALF, ASKED)
    assert after_failure(OUT_OF_MEMORY, resized(HALF, ASKED)) == resized(ASKED, ASKED)


def test_a_refused_run_is_tried_once_more_as_the_spec_asks():
    refused = replace(FAILED, outcome=Outcome.REFUSED, cause=RunCause(class_=CauseClass.REFUSED))
    assert after_failure(refused, resized(NEEDED, HALF)) == resized(ASKED, ASKED)


def test_a_smaller_heap_is_a_smaller_limit_on_direct_memory():
    cause = RunCause(class_=CauseClass.DRIVER_FAILED, message="DirectMemoryFull: no room")
    assert is_repeated(replace(FAILED, cause=cause))
