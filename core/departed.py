"""Which deleted pods a cache may forget before a decision has seen them."""

from collections.abc import Iterable

from stoker.core import labels
from stoker.core.executor_id import executor_id
from stoker.core.executor_tracking import executor_phase
from stoker.core.pods import Pod


def surplus(gone: Iterable[Pod], cap: int) -> list[Pod]:
    """The executors among one run's deleted pods that cannot change a map with this cap."""
    if cap <= 0:
        return []
    executors = (pod for pod in gone if pod.meta.labels.role == labels.EXECUTOR)
    return sorted(executors, key=_worth)[:-cap]


def _worth(pod: Pod) -> tuple[bool, int, str]:
    """A pod that left no outcome adds nothing to the map. The rest go in the cap's order."""
    has_outcome = executor_phase(pod, labels.EXECUTOR_CONTAINER) is not None
    name = pod.meta.name
    return has_outcome, executor_id(name, None), name
