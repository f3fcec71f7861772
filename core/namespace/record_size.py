"""Keeps a record well below the 1.5 MiB that etcd takes.

Its runs and daily usage always fit. What was measured of them gets the room that is left.
"""

from datetime import datetime

from msgspec import json
from msgspec.structs import replace

from stoker.core.api.record import Record
from stoker.core.application.sizing.history import within_bounds

LARGEST_RECORD = 1_190_000
"""Bytes of JSON, without the object's metadata."""


def fitted(record: Record, now: datetime) -> Record:
    """Leaves out what was measured of the oldest runs, and then the histories that matter least."""
    excess = _size(record) - LARGEST_RECORD
    if excess <= 0:
        return record
    runs, history = [], {}
    for run in record.runs:
        runs.append(replace(run, measured=None) if excess > 0 else run)
        excess -= _size(run) - _size(runs[-1])
    for job, each in within_bounds(record.history, now).items():
        if excess > 0:
            excess -= _size(job) + _size(each)
        else:
            history[job] = each
    return replace(record, runs=tuple(runs), history=history)


def _size(value: object) -> int:
    return len(json.encode(value))
