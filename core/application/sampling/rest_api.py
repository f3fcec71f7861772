"""The replies of Spark's REST API, narrowed to the fields that Stoker reads.

A job can answer anything on its port, so every number is bounded, and a reply that does not fit is
unreadable as a whole.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated, TypeVar

from msgspec import DecodeError, Meta, Struct, json

T = TypeVar("T")

LARGEST = 1 << 53
"""The largest number that every reader of JSON keeps exactly."""
_Number = Annotated[int, Meta(ge=-LARGEST, le=LARGEST)]
"""Spark's counters do go negative when it drops events."""
_ID = re.compile(r"[A-Za-z0-9][-\w.]{0,199}", re.ASCII)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


class _Reply(Struct, frozen=True, kw_only=True, rename="camel", gc=False):
    pass


class Attempt(_Reply, frozen=True):
    start_time_epoch: _Number
    duration: _Number = 0


class SparkApp(_Reply, frozen=True):
    id: str
    attempts: Annotated[tuple[Attempt, ...], Meta(min_length=1)]


class Memory(Struct, frozen=True, gc=False):
    """An executor's `peakMemoryMetrics`, in bytes."""

    JVMHeapMemory: _Number = 0
    JVMOffHeapMemory: _Number = 0
    DirectPoolMemory: _Number = 0
    OnHeapUnifiedMemory: _Number = 0
    OnHeapStorageMemory: _Number = 0
    ProcessTreeJVMRSSMemory: _Number = 0
    ProcessTreePythonRSSMemory: _Number = 0
    ProcessTreeOtherRSSMemory: _Number = 0


class Executor(Struct, frozen=True, kw_only=True, rename="camel", gc=False):
    """The driver is listed too. Its `totalDuration` is its uptime."""

    id: str
    is_active: bool
    max_tasks: _Number
    add_time: str
    remove_time: str | None = None
    total_duration: _Number = 0
    totalGCTime: _Number = 0
    peak_memory_metrics: Memory | None = None


class Job(Struct, frozen=True, kw_only=True, rename="camel", gc=False):
    status: str
    description: str = ""
    completion_time: str | None = None
    num_tasks: _Number
    num_active_tasks: _Number
    num_completed_indices: _Number
    num_skipped_tasks: _Number = 0
    num_failed_tasks: _Number = 0
    num_active_stages: _Number = 0
    num_completed_stages: _Number = 0
    num_failed_stages: _Number = 0


class Stage(Struct, frozen=True, kw_only=True, rename="camel", gc=False):
    status: str
    submission_time: str | None = None
    completion_time: str | None = None
    num_tasks: _Number
    num_complete_tasks: _Number
    executor_run_time: _Number = 0
    jvm_gc_time: _Number = 0
    memory_bytes_spilled: _Number = 0
    disk_bytes_spilled: _Number = 0
    input_records: _Number = 0
    output_records: _Number = 0
    shuffle_read_records: _Number = 0
    shuffle_write_records: _Number = 0


def list_of(shape: type[T], body: bytes) -> tuple[T, ...] | None:
    """None if the reply is not a list of these."""
    with suppress(DecodeError, RecursionError):
        return json.decode(body, type=tuple[shape, ...])  # type: ignore[valid-type]
    return None


def application_in(body: bytes) -> SparkApp | None:
    """The driver's one application. Its ID goes into a path, so it may hold nothing else."""
    found = list_of(SparkApp, body)
    return found[0] if found and _ID.fullmatch(found[0].id) else None


def milliseconds(time: str | None) -> int:
    """From a time such as `2026-12-31T14:36:01.886GMT`. 0 if there is none."""
    with suppress(ValueError):
        return (datetime.fromisoformat(f"{str(time)[:23]}Z") - _EPOCH) // _MILLISECOND
    return 0
