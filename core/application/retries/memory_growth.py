"""After an OOM, gives the next retry more of the memory that ran out, without editing the spec.

The new sizes are kept in the ledger, and `manifest_of` applies them on top of the spec. So memory
limits and PodGroup sizes change just as they would after an edit.
"""

from bisect import bisect_right
from collections.abc import Callable
from datetime import datetime
from math import ceil

from msgspec import to_builtins
from msgspec.structs import replace

from stoker.core.api.annotations import GROWN_MEMORY
from stoker.core.api.application import Application, as_started, has_fingerprint, manifest_of
from stoker.core.api.causes import CauseClass
from stoker.core.api.run_size import is_shrunk
from stoker.core.api.status import PastRun, Status
from stoker.core.api.usage import GrownMemory, Sizes, lines_to_paste
from stoker.core.application.policy import Policy
from stoker.core.application.starting.edits import refused_edit
from stoker.core.application.status.status_updates import (
    MEMORY_CAN_GROW,
    MEMORY_GROWN,
    status_with_condition,
)
from stoker.core.kube.conditions import Finding, find_condition
from stoker.core.kube.decoding import decode
from stoker.core.submission.role_memory import RoleMemory, role_memory
from stoker.core.submission.spark.submit_arguments import Role

_LARGEST = 1 << 30
"""MiB. Spark keeps sizes in 32 bits."""
_POSTPONED = "EditNotApplied"
_HEAP, _OVERHEAD = "memory", "memoryOverhead"
# The EXECUTOR_ causes are set only if the executors' deaths are what failed the run.
_SHORTAGES: dict[CauseClass, tuple[Role, str]] = {
    CauseClass.DRIVER_HEAP_OOM: ("driver", _HEAP),
    CauseClass.DRIVER_CONTAINER_OOM: ("driver", _OVERHEAD),
    CauseClass.EXECUTOR_HEAP_OOM: ("executor", _HEAP),
    CauseClass.EXECUTOR_CONTAINER_OOM: ("executor", _OVERHEAD),
}


def with_current_sizes(app: Application, policy: Policy, now: datetime) -> Status:
    """Takes over the sizes that the run's schedule passed on, and drops outdated sizes."""
    ledger = app.status.ledger
    grown = ledger.grown
    if not ledger.run and GROWN_MEMORY in app.annotations:
        grown = decode(app.annotations[GROWN_MEMORY], GrownMemory).value_or(None)
    if grown is None:
        return app.status
    allowed = policy.memory_growth > 1 and grown.largest_pod <= _ceiling(policy)
    kept = (
        (allowed and grown.fingerprint == app.fingerprint)
        # An invalid edit, of an annotation or of the spec, does not reset the sizes.
        or (ledger.run and policy.problems)
        or refused_edit(app, policy.platform) is not None
    )
    return _with_sizes(app.status, grown if kept else None, now)


def with_postponed_growth(app: Application, policy: Policy, now: datetime) -> Status:
    """Applies a growth that an invalid edit postponed, once that edit has been undone."""
    postponed = find_condition(app.status.conditions, MEMORY_CAN_GROW)
    if not (postponed and postponed.reason == _POSTPONED and app.status.runs):
        return app.status
    if not has_fingerprint(app, app.status.ledger.fingerprint):
        return app.status
    others = tuple(each for each in app.status.conditions if each is not postponed)
    app = replace(app, status=replace(app.status, conditions=others))
    return after_failure(app, policy, True, now)


def after_failure(app: Application, policy: Policy, retried: bool, now: datetime) -> Status:
    """The status with more memory for the next run, if the one that just ended lacked some."""
    status, run = app.status, app.status.runs[-1]
    if not (policy.memory_growth > 1 and run.cause and run.cause.class_ in _SHORTAGES):
        return status
    if is_shrunk(run.resized):
        # It gets back what right-sizing took, before it gets more than its spec asks for.
        return status
    role, field = _SHORTAGES[run.cause.class_]
    what = f"{role}.{field}"
    if retried and not has_fingerprint(app, status.ledger.fingerprint):
        why = f"{what} grows once the invalid edit is undone; a valid edit sets its own sizes"
        return status_with_condition(status, MEMORY_CAN_GROW, Finding(False, _POSTPONED, why), now)
    memory = role_memory(manifest_of(as_started(app)), role, policy.platform)
    if memory is None:
        return status
    heap = field == _HEAP
    old, increase = _choices(memory, heap)
    fitting = range(old + 1, ceil(old * policy.memory_growth) + 1)
    bound = f"resources in spec.{role}.template"
    if memory.spare is not None:
        fitting = fitting[: bisect_right(fitting, memory.spare, key=increase)]
    if fitting:
        most = bisect_right(fitting, _ceiling(policy), key=lambda n: memory.pod_with(increase(n)))
        is_policys = _ceiling(policy) == policy.max_pod_memory
        bound = "the SparkPolicy's maxPodMemory" if is_policys else "memory-ceiling"
        fitting = fitting[:most]
    if not fitting:
        why = (
            f"{what} stays at {old}m: the pod has {memory.pod_with(0)}m, and {bound} allows no more"
        )
        return status_with_condition(status, MEMORY_CAN_GROW, Finding(False, "AtCeiling", why), now)
    if not retried:
        why = f"{what} does not grow, since spec.restartPolicy leaves no retry"
        finding = Finding(False, "NoRetryToGrow", why)
        return status_with_condition(status, MEMORY_CAN_GROW, finding, now)
    new = fitting[-1]
    earlier = status.ledger.grown or GrownMemory(fingerprint=app.fingerprint, sizes={})
    sizes = earlier.sizes.get(role, Sizes())
    sizes = replace(sizes, memory=f"{new}m") if heap else replace(sizes, memory_overhead=f"{new}m")
    if memory.limit:
        sizes = replace(sizes, memory_limit=f"{memory.limit + increase(new)}m")
    grown = replace(
        earlier,
        sizes={**earlier.sizes, role: sizes},
        largest_pod=max(earlier.largest_pod, memory.pod_with(increase(new))),
        reason=f"{what} grew from {old}m to {new}m after {run.cause.class_} in run {run.number} "
        f"of {app.meta.name}",
    )
    return _with_sizes(status, grown, now)


def has_grown_for(grown: GrownMemory, cause: str) -> bool:
    """Whether one of the grown sizes is the one that runs out in a failure of this class."""
    shortages = (shortage for class_, shortage in _SHORTAGES.items() if class_ == cause)
    return any(field in to_builtins(grown.sizes.get(role, {})) for role, field in shortages)


def grew_after(grown: GrownMemory, run: PastRun, name: str) -> bool:
    """Whether the sizes last grew after this run of the named application, which had less."""
    return grown.reason.endswith(f" in run {run.number} of {name}")


def _ceiling(policy: Policy) -> int:
    return min(policy.memory_ceiling or _LARGEST, policy.max_pod_memory or _LARGEST)


def _choices(memory: RoleMemory, heap: bool) -> tuple[int, Callable[[int], int]]:
    """The current size, and how much a new size adds to the pod, including derived overhead."""
    if heap:
        return memory.heap, lambda size: memory.request_with(size) - memory.request
    return memory.overhead, lambda size: size - memory.overhead


def _with_sizes(status: Status, grown: GrownMemory | None, now: datetime) -> Status:
    status = replace(status, ledger=replace(status.ledger, grown=grown))
    return status_with_condition(status, MEMORY_GROWN, _finding(grown) if grown else None, now)


def _finding(grown: GrownMemory) -> Finding:
    lines = "\n".join(lines_to_paste(grown))
    message = f"{grown.reason}. To keep these sizes, put them in the spec:\n{lines}"
    return Finding(True, MEMORY_GROWN, message)
