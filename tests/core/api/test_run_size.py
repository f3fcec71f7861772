"""A run's size, and how it goes into a spec."""

import pytest
from msgspec import json
from msgspec.structs import replace

from stoker.core.api.run_size import combined, is_shrunk, size_lines, total_memory, with_size
from tests.core.application.sizing.measurements import ASKED, HALF, SPEC, resized, size
from tests.support.tables import cases

METRICS = {
    "spark.executor.processTreeMetrics.enabled": "true",
    "spark.executor.metrics.pollingInterval": "1s",
}
HEARTBEAT = {
    "spark.executor.heartbeatInterval": "2s",
    "spark.executor.heartbeat.maxFailures": "300",
}


def sized(spec, *sizes, **named):
    return json.decode(with_size(json.encode(spec), resized(*sizes, **named)))


def test_sizes_combine_field_by_field():
    assert combined(max, size(1, 9, 3, 7, 5), size(9, 2, 7, 4, 1)) == size(9, 9, 7, 7, 5)


def test_the_total_counts_one_executor_under_dynamic_allocation():
    assert [total_memory(size(1, 2, 30, 40, n)) for n in (0, 1, 3)] == [73, 73, 213]


def test_a_run_is_shrunk_if_it_has_less_than_it_asked_for():
    assert [is_shrunk(each) for each in (None, resized(ASKED), resized())] == [False, False, True]


def test_the_lines_to_paste_name_the_overhead_beside_any_heap():
    assert size_lines(ASKED, ASKED) == []
    assert size_lines(ASKED, replace(ASKED, driver_heap=512, executors=2)) == [
        "driver:",
        "  memory: 512m",
        "  memoryOverhead: 1024m",
        "executor:",
        "  instances: 2",
    ]


def test_a_spec_gets_the_size_and_keeps_all_else():
    assert sized(SPEC | {"image": "a", "sparkConf": {"b": "c"}}, HALF) == {
        "image": "a",
        "driver": {"memory": "2048m", "memoryOverhead": "512m"},
        "executor": {"memory": "4096m", "memoryOverhead": "1024m", "instances": 4, "cores": 2},
        "sparkConf": METRICS | HEARTBEAT | {"b": "c"},
    }
    assert sized({"executor": None}, replace(ASKED, executors=1))["executor"] == {"instances": 1}


def test_what_is_no_spec_stays_as_it_is_for_its_error():
    assert sized([]) == []
    assert sized({"driver": 7, "sparkConf": "a"}, replace(ASKED, driver_heap=1)) == {
        "driver": 7,
        "sparkConf": "a",
    }


@pytest.mark.parametrize("key", [*METRICS, *HEARTBEAT])
def test_a_jobs_own_settings_stand(key):
    conf = sized({"sparkConf": {key: "own"}})["sparkConf"]
    assert conf == METRICS | (HEARTBEAT if key in METRICS else {}) | {key: "own"}


@cases(
    ("asked", "heartbeat"),
    {
        "20 executors": (replace(ASKED, executors=20), HEARTBEAT),
        "21": (replace(ASKED, executors=21), {}),
        "dynamic allocation": (replace(ASKED, executors=0), {}),
        "a local master": (size(1, 1, 0, 0, 0), HEARTBEAT),
    },
)
def test_only_a_few_executors_get_a_short_heartbeat(asked, heartbeat):
    assert sized({}, asked, asked=asked) == {"sparkConf": METRICS | heartbeat}
