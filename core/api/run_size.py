"""The memory and the executors of a run, and the smaller size that right-sizing gives it.

These types are a stored format.
"""

from collections.abc import Callable
from typing import Annotated

from msgspec import Meta, field, json

from stoker.core.api.defaults import written_fields
from stoker.core.kube.custom_resources import Stored
from stoker.core.kube.kinds import Json

PROCESS_METRICS = {
    "spark.executor.processTreeMetrics.enabled": "true",
    # By default an executor looks only at each heartbeat, and misses most of a short task.
    "spark.executor.metrics.pollingInterval": "1s",
}
SHORT_HEARTBEAT = {
    # The peaks reach the driver only with a heartbeat, so the usual 10 s hide a short run's.
    "spark.executor.heartbeatInterval": "2s",
    # An executor still gives up on its driver only after ten minutes.
    "spark.executor.heartbeat.maxFailures": "300",
}
_FEW_EXECUTORS = 20
"""The heartbeats of more would load the driver."""


class RunSize(Stored, frozen=True, kw_only=True):
    """Memory in MiB. With a local master the executors' sizes are 0."""

    driver_heap: int = field(default=0, name="driverMemoryMiB")
    driver_overhead: int = field(default=0, name="driverOverheadMiB")
    executor_heap: int = field(default=0, name="executorMemoryMiB")
    executor_overhead: int = field(default=0, name="executorOverheadMiB")
    executors: int = 0
    """0 under dynamic allocation."""


class Resized(Stored, frozen=True, kw_only=True):
    """The size that a run has under `stoker.dev/right-size`."""

    fingerprint: str
    """The spec that asked. Any other spec ignores this."""
    asked: RunSize
    given: RunSize
    fallback: RunSize
    """The size at which the run is repeated if it fails."""


class NextSize(Stored, frozen=True, kw_only=True):
    """The size of a run that has not started. An annotation holds it, as there may be no status."""

    uid: str
    run: int
    resized: Resized
    reason: Annotated[str, Meta(pattern=r"\A[A-Za-z]{1,32}\Z")]
    """It becomes the reason of a condition, and anyone who edits the application can write it."""
    message: str


def combined(choose: Callable[[int, int], int], one: RunSize, other: RunSize) -> RunSize:
    """The size in which each field is `choose` of that field of the two sizes."""
    return RunSize(
        driver_heap=choose(one.driver_heap, other.driver_heap),
        driver_overhead=choose(one.driver_overhead, other.driver_overhead),
        executor_heap=choose(one.executor_heap, other.executor_heap),
        executor_overhead=choose(one.executor_overhead, other.executor_overhead),
        executors=choose(one.executors, other.executors),
    )


def total_memory(size: RunSize) -> int:
    """MiB of the driver and its executors, of which one counts under dynamic allocation."""
    executor = size.executor_heap + size.executor_overhead
    return size.driver_heap + size.driver_overhead + executor * max(size.executors, 1)


def is_shrunk(resized: Resized | None) -> bool:
    return resized is not None and resized.given != resized.asked


def spec_fields(old: RunSize, new: RunSize) -> dict[str, Json]:
    """The fields to put in a spec, by role. The overhead is always named beside the heap, or Spark
    would work it out from the smaller heap."""
    roles: dict[str, Json] = {"driver": {}, "executor": {}}
    for role, changes in roles.items():
        was, now = _memory_of(old, role), _memory_of(new, role)
        if was != now:
            changes |= {"memory": f"{now[0]}m", "memoryOverhead": f"{now[1]}m"}
    if old.executors != new.executors:
        roles["executor"]["instances"] = new.executors
    return {role: changes for role, changes in roles.items() if changes}


def _memory_of(size: RunSize, role: str) -> tuple[int, int]:
    return getattr(size, f"{role}_heap"), getattr(size, f"{role}_overhead")


def size_lines(old: RunSize, new: RunSize) -> list[str]:
    """The lines to paste under `spec`, to go from one size to the other."""
    return [
        line
        for role, changes in spec_fields(old, new).items()
        for line in (f"{role}:", *(f"  {key}: {value}" for key, value in changes.items()))
    ]


def with_size(spec: bytes, resized: Resized) -> bytes:
    """The spec with the given size, and with process metrics unless it sets those itself."""
    written = written_fields(spec)
    if written is None:
        return spec
    changes = spec_fields(resized.asked, resized.given)
    for key in (*changes, "sparkConf"):
        own = written.get(key) or {}
        if isinstance(own, dict):
            written[key] = own | changes[key] if key in changes else _measuring(own, resized.asked)
    return json.encode(written)


def _measuring(conf: Json, asked: RunSize) -> Json:
    is_dynamic = asked.executor_heap and not asked.executors
    is_small = asked.executors <= _FEW_EXECUTORS and not is_dynamic
    heartbeat = SHORT_HEARTBEAT if is_small and conf.keys().isdisjoint(SHORT_HEARTBEAT) else {}
    return PROCESS_METRICS | heartbeat | conf
