"""Why a run or an executor died, as the status keeps it. These types are a stored format."""

from collections import Counter
from enum import StrEnum

from msgspec import field

from stoker.core.kube.custom_resources import Stored
from stoker.core.kube.frozen import freeze


class CauseClass(StrEnum):
    """What ended a run, for programs. None is ever renamed."""

    PYTHON_EXCEPTION = "PythonException"
    JVM_EXCEPTION = "JvmException"
    SQL_ERROR = "SqlError"
    TASK_FAILED = "TaskFailed"
    MISSING_MODULE = "MissingModule"
    MISSING_FILE = "MissingFile"
    MISSING_CLASS = "MissingClass"
    MISSING_PERMISSION = "MissingPermission"
    DRIVER_HEAP_OOM = "DriverHeapOOM"
    DRIVER_CONTAINER_OOM = "DriverContainerOOM"
    EXECUTOR_HEAP_OOM = "ExecutorHeapOOM"
    EXECUTOR_CONTAINER_OOM = "ExecutorContainerOOM"
    EXECUTORS_FAILED = "ExecutorsFailed"
    EXECUTORS_REFUSED = "ExecutorsRefused"
    INIT_CONTAINER_FAILED = "InitContainerFailed"
    PYTHON_INSTALL_FAILED = "PythonInstallFailed"
    BAD_COMMAND = "BadCommand"
    PROBE_FAILED = "ProbeFailed"
    DEADLINE_EXCEEDED = "DeadlineExceeded"
    RUN_DEADLINE_EXCEEDED = "RunDeadlineExceeded"
    STALLED = "Stalled"
    DRIVER_KILLED = "DriverKilled"
    DRIVER_FAILED = "DriverFailed"
    EVICTED = "Evicted"
    PREEMPTED = "Preempted"
    DRIVER_DELETED = "DriverDeleted"
    NOT_STARTED = "NotStarted"
    NOT_READY = "NotReady"
    REFUSED = "Refused"
    INVALID_SPEC = "InvalidSpec"
    QUEUE_TIMEOUT = "QueueTimeout"
    EXCEEDS_QUOTA = "ExceedsQuota"


class RunCause(Stored, frozen=True, kw_only=True):
    """What ended a run."""

    class_: CauseClass = field(name="class")
    container: str = ""
    message: str = ""
    exit_code: int | None = None
    reason: str = ""
    """The kubelet's word for the container's end, such as OOMKilled, or the kind of stall."""


class DeathClass(StrEnum):
    """What killed an executor."""

    CONTAINER_OOM = "containerOOM"
    HEAP_OOM = "heapOOM"
    EVICTED = "evicted"
    PREEMPTED = "preempted"
    OTHER = "other"


class Death(Stored, frozen=True, kw_only=True):
    """One executor that died."""

    pod: str
    class_: DeathClass = field(name="class")
    message: str = ""


class ExecutorDeaths(Stored, frozen=True, kw_only=True):
    """How many of a run's executors died of each cause, and the latest few."""

    container_oom: int = field(default=0, name="containerOOM")
    heap_oom: int = field(default=0, name="heapOOM")
    evicted: int = 0
    preempted: int = 0
    other: int = 0
    samples: tuple[Death, ...] = ()

    def __post_init__(self) -> None:
        freeze(self, "samples")


def death_counts(deaths: ExecutorDeaths | None) -> Counter[DeathClass]:
    """The counts by class. A class with none is left out."""
    if deaths is None:
        return Counter()
    counts = deaths.container_oom, deaths.heap_oom, deaths.evicted, deaths.preempted, deaths.other
    return +Counter(dict(zip(DeathClass, counts, strict=True)))


_DEATH_NAMES: dict[str, str] = {
    DeathClass.CONTAINER_OOM: CauseClass.EXECUTOR_CONTAINER_OOM.value,
    DeathClass.HEAP_OOM: CauseClass.EXECUTOR_HEAP_OOM.value,
    DeathClass.EVICTED: "ExecutorsEvicted",
    DeathClass.PREEMPTED: "ExecutorsPreempted",
    DeathClass.OTHER: CauseClass.EXECUTORS_FAILED.value,
}


def cause_name(stored: str) -> str:
    """The name that people see for a cause. Only a DeathClass is stored under another one."""
    return _DEATH_NAMES.get(stored, stored)


def format_deaths(deaths: ExecutorDeaths | None) -> str:
    """Such as "120 ExecutorContainerOOM, 1 ExecutorsEvicted"."""
    counts = death_counts(deaths).most_common()
    return ", ".join(f"{count} {cause_name(how)}" for how, count in counts)
