"""Replies with the fields of Spark's, and any values at all."""

from hypothesis import strategies as st
from msgspec import json

from stoker.core.api.sampled import NoAnswer
from stoker.core.application.sampling.rest_api import LARGEST
from tests.core.application.sampling.drivers import (
    BATCH,
    ROOT,
    answers,
    epoch,
    spark_executor,
    spark_job,
    stage,
)

SECRET = "SECRET"
_NUMBERS = st.sampled_from([0, 1, -1, 7, LARGEST, -LARGEST]) | st.integers(-LARGEST, LARGEST)
_TEXTS = st.sampled_from(
    [
        *("RUNNING", "ACTIVE", "driver", SECRET, BATCH + SECRET, "2030-01-01", "\0"),
        *("0001-01-01T00:00:00.000GMT", "9999-12-31T23:59:59.999GMT", "2030-01-01T00:00:09.000"),
    ]
)


def _like(document):
    """The same fields, each with its own value or any other of its type."""
    if isinstance(document, dict):
        return st.fixed_dictionaries({key: _like(value) for key, value in document.items()})
    if isinstance(document, bool):
        return st.booleans()
    return st.just(document) | (_NUMBERS if isinstance(document, int) else _TEXTS)


def _reply(document, *numbers):
    lists = st.lists(_like(document | dict.fromkeys(numbers, 1)), max_size=3).map(json.encode)
    return st.integers(0, 9).flatmap(
        lambda n: lists if n < 9 else st.binary(max_size=9) | st.sampled_from(NoAnswer)
    )


_MEMORY = {"OnHeapUnifiedMemory": 1, "ProcessTreeJVMRSSMemory": 1, "ProcessTreePythonRSSMemory": 1}
HOSTILE = st.builds(
    lambda attempt, *bodies: (
        answers(0, *bodies) | {ROOT: json.encode([{"id": "spark-1", "attempts": [attempt]}])}
    ),
    _like({"startTimeEpoch": epoch(0), "duration": 9000}),
    _reply(spark_job(1, description=SECRET), "numFailedTasks", "numFailedStages"),
    _reply(stage(1), "executorRunTime", "jvmGcTime", "diskBytesSpilled", "inputRecords"),
    _reply(spark_executor(heap=1, memory=_MEMORY), "totalDuration", "totalGCTime"),
)


def leaves(value):
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [leaf for each in inner for leaf in leaves(each)]
    return [value]
