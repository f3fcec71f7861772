"""What to do about each way in which a job stalls."""

from stoker.core.api.application import Application, state_of
from stoker.core.api.reports import Diagnosis
from stoker.core.api.status import ACTIVE, STALLED
from stoker.core.application.sampling.stalls import Stall
from stoker.core.kube.conditions import Condition, find_condition
from stoker.core.kube.objects import Meta

_CURES: dict[str, str] = {
    Stall.NO_EXECUTORS: (
        "Find why no executor registers: a full quota, no node that fits, or a NetworkPolicy "
        "between the executors and the driver."
    ),
    Stall.NO_TASK_FINISHED: (
        "Usually a task calls another system with no timeout, or one partition is far larger than "
        "the rest."
    ),
    Stall.IDLE_EXECUTORS: (
        "The driver is busy or blocked outside Spark. If that is normal for this job, "
        "spec.dynamicAllocation gives the executors back meanwhile."
    ),
    Stall.SPARK_STOPPED: (
        "The job goes on after spark.stop(), or a thread that is no daemon keeps the JVM alive. "
        "Shut down the job's thread pools and clients, or end its main method with System.exit."
    ),
}
_DUMP = "`stoker ui -n {namespace} {name}` opens the Spark UI, which gives thread dumps."
_LOG = "`stoker logs -n {namespace} {name}` has what the driver tried."
_TIMEOUT = "The annotation stoker.dev/stall-timeout ends a run that stalls like this."
_WHILE_LIVE: dict[str, str] = {
    Stall.NO_EXECUTORS: f"{_LOG} {_TIMEOUT}",
    Stall.NO_TASK_FINISHED: f"{_DUMP} {_TIMEOUT}",
    Stall.IDLE_EXECUTORS: _DUMP,
    Stall.SPARK_STOPPED: _TIMEOUT,
}


def stall_in(app: Application) -> Condition | None:
    """The `Stalled` condition of the live run."""
    found = find_condition(app.status.conditions, STALLED)
    return found if found and found.status == "True" and state_of(app) in ACTIVE else None


def cure_for_stall(reason: str, subject: Meta, *, is_live: bool) -> str:
    """Empty for a reason that only a later release knows."""
    now = _WHILE_LIVE.get(reason, "").format(namespace=subject.namespace, name=subject.name)
    return f"{_CURES.get(reason, '')} {now * is_live}".strip()


def of_stall(app: Application) -> tuple[Diagnosis, ...]:
    if (stall := stall_in(app)) is None:
        return ()
    cure = cure_for_stall(stall.reason, app.meta, is_live=True)
    return (Diagnosis(stall.reason, stall.message, cure),)
