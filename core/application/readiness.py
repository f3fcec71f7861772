"""Gang readiness. RUNNING says that the driver is up; ready says that the job can work."""

from collections import Counter
from collections.abc import Iterable

from stoker.core.application.executor_tracking import executor_phase
from stoker.core.kube import labels
from stoker.core.kube.conditions import Finding
from stoker.core.kube.pods import Cause, Phase, Pod, phase_of, stays

DRIVER_BLOCKED = "DriverBlocked"
EXECUTORS_BLOCKED = "ExecutorsBlocked"
NODE_NOT_READY = "NodeNotReady"
NO_DRIVER = Finding(False, "NoDriver", "no driver is running")
_UP = (Phase.RUNNING, Phase.COMPLETED)


def pods_ready(
    driver: Pod | None,
    executors: Iterable[Pod],
    requested: int,
    driver_container: str = labels.DRIVER_CONTAINER,
    executor_container: str = labels.EXECUTOR_CONTAINER,
) -> Finding:
    """Whether the driver runs and `requested` of its executors run or have completed."""
    if driver is None or not stays(driver):
        return NO_DRIVER
    match phase_of(driver, driver_container):
        case Phase.RUNNING if driver.unreachable:
            return Finding(False, NODE_NOT_READY, "the driver's node has stopped reporting")
        case Phase.RUNNING:
            return _gang(filter(stays, executors), requested, executor_container)
        case Phase.PENDING if driver.obstacle:
            return Finding(False, DRIVER_BLOCKED, f"the driver cannot start: {driver.obstacle}")
        case Phase.PENDING:
            return Finding(False, "DriverPending", "the driver is starting")
        case _:
            return NO_DRIVER


def _gang(executors: Iterable[Pod], requested: int, container: str) -> Finding:
    phases = [(pod, executor_phase(pod, container)) for pod in executors]
    lost = sum(phase is Phase.RUNNING and pod.unreachable for pod, phase in phases)
    up = sum(phase in _UP for _, phase in phases) - lost
    summary = f"{up}/{requested} executors running"
    if up >= requested:
        return Finding(True, "Ready", summary)
    pending = [pod for pod, phase in phases if phase is Phase.PENDING]
    obstacles = [pod.obstacle for pod in pending if pod.obstacle]
    others = (
        (len(pending) - len(obstacles), "starting"),
        (lost, "on a node that has stopped reporting"),
        (requested - up - lost - len(pending), "not created"),
    )
    details = _by_reason(obstacles) + [f"{count} {what}" for count, what in others if count > 0]
    reason = EXECUTORS_BLOCKED if obstacles else NODE_NOT_READY if lost else "ExecutorsPending"
    return Finding(False, reason, f"{summary}: {'; '.join(details)}")


def _by_reason(obstacles: list[Cause]) -> list[str]:
    """One phrase for each reason, with one pod's message, chosen whatever the pods' order."""
    phrases = []
    for reason, count in sorted(Counter(each.reason for each in obstacles).items()):
        message = max(each.message for each in obstacles if each.reason == reason)
        what = "unschedulable" if reason == "Unschedulable" else reason
        phrases.append(f"{count} {Cause(what, message)}")
    return phrases
