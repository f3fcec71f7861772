"""A pod, narrowed to what decisions read, and what its Spark container is doing."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct, structs

from stoker.core.kube import labels
from stoker.core.kube.decoding import Time
from stoker.core.kube.frozen import FROZEN, freeze
from stoker.core.kube.objects import Meta, is_terminating
from stoker.core.kube.pod_size import Requests
from stoker.core.kube.problems import Invalid

UNREADABLE = "Unreadable"
DEFAULT_GRACE = 30


class Phase(StrEnum):
    """The state of a driver or an executor, in the words of `status.executorState`."""

    PENDING = "PENDING"
    RUNNING = "RUNNING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    UNKNOWN = "UNKNOWN"


_LIVE = (Phase.PENDING, Phase.RUNNING)
_EXITED = (Phase.COMPLETED, Phase.FAILED)


class Cause(Struct, frozen=True, gc=False):
    """The kubelet's or the scheduler's words for something."""

    reason: str = ""
    message: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.reason, self.message)))


class Exit(Struct, frozen=True, gc=False, rename="camel"):
    """How a container ended."""

    exit_code: int = 0
    reason: str = ""
    started_at: Time | None = None
    finished_at: Time | None = None
    message: str = ""
    """Its termination message, or the runtime's words for why it could not be started."""


class Container(Struct, frozen=True, gc=False, kw_only=True):
    """One container of a pod."""

    name: str
    memory_limit: str = ""
    probed: bool = False
    """Its kubelet kills it if a liveness or startup probe fails."""
    waiting: bool = False
    started_at: Time | None = None
    exit: Exit | None = None


class Pod(Struct, frozen=True, gc=False, kw_only=True):
    """A pod's last known state."""

    meta: Meta
    phase: str = ""
    containers: tuple[Container, ...] = ()
    ready: bool = False
    unready: str = ""
    """Its kubelet's words for why it runs and is not Ready. They name the containers."""
    ip: str = ""
    host_network: bool = False
    requests: Requests = Requests()
    start_time: Time | None = None
    """When its node took it on."""
    cause: Cause | None = None
    """Why the pod as a whole failed, as in an eviction."""
    obstacle: Cause | None = None
    """Why it is not starting: it cannot be scheduled, or a container cannot be created."""
    disruption: Cause | None = None
    """Its `DisruptionTarget` condition, if that is true."""
    asked_to_stop: Time | None = None
    """When its graceful deletion was asked for. Its metadata forgets that as the deletion ends."""
    grace_seconds: int = DEFAULT_GRACE
    unreachable: bool = False
    """Its node has stopped reporting, so its containers may not be as they were last said to be."""
    resize_pending: Cause | None = None
    failed_init: Container | None = None
    """The init container that failed. Native sidecars do not count, as they are always killed."""
    installed: str = ""
    """The termination message of the init container that installed its Python packages."""
    awaited_init: str = ""
    """The init container that runs, and that the others wait for."""
    awaits_kubelet: bool = False
    """It has a node, but none of its containers has been started. Only its events say why."""
    exit_exception: str = ""
    """The exception that Spark 4.1 and later put in a failed driver's annotation, shortened."""
    unreadable: Invalid | None = None
    """Why nothing but its metadata could be read. Such a pod counts as one that is pending."""
    kept_labels: tuple[tuple[str, str], ...] = ()
    """Those of its other labels that a metric needs. No decision reads them."""
    gone: bool = False
    """It no longer exists, and is kept only until it has been decided on."""
    before_deletion: "Pod | None" = None
    """Its last state before its deletion was asked for, if that was seen."""
    after_deletion: "Pod | None" = None
    """Its first state after its deletion was asked for, unless this is that state."""
    observed_generation: int = 0
    """The generation at which its status was last written; 0 before Kubernetes 1.34."""
    reported_at: Time | None = None
    """When its containers' states were last written, by the API server's clock. It is known only
    for a driver that has exited and is being deleted."""
    awaits_airflow: bool = False
    """It is a driver that has exited, and that Airflow's operator has yet to mark as checked."""

    def __post_init__(self) -> None:
        if not (type(self.containers) in FROZEN and type(self.kept_labels) in FROZEN):
            freeze(self, "containers", "kept_labels")


def follow(old: Pod | None, new: Pod) -> Pod:
    """`new` as a cache should keep it: remembering how the pod stood around its deletion.

    That is the surest way to tell a pod that failed and was then deleted from one that
    exited because it was deleted.
    """
    if old is None or old.meta.uid != new.meta.uid or not is_terminating(new.meta):
        return new
    earlier = old.before_deletion if is_terminating(old.meta) else old
    asked = old.asked_to_stop or new.asked_to_stop
    first = old.after_deletion or (old if is_terminating(old.meta) else None)
    return structs.replace(new, before_deletion=earlier, after_deletion=first, asked_to_stop=asked)


def as_tombstone(pod: Pod) -> Pod:
    """The last state of a pod that no longer exists."""
    return structs.replace(pod, gone=True)


def container_of(pod: Pod, name: str) -> Container:
    """The named container; one that has reported nothing if the pod does not list it."""
    for each in pod.containers:
        if each.name == name:
            return each
    return Container(name=name)


def spark_container_name(pod: Pod, usual: str) -> str:
    """The usual name, or the first container's if the pod has none of that name."""
    names = [each.name for each in pod.containers]
    return names[0] if names and usual not in names else usual


def phase_of(pod: Pod, container: str) -> Phase:
    """The Spark container decides, not the pod: a sidecar may outlive it, or start before it."""
    spark = container_of(pod, container)
    if spark.exit:
        return Phase.FAILED if spark.exit.exit_code else Phase.COMPLETED
    match pod.phase:
        case "Succeeded":
            return Phase.COMPLETED
        case "Failed":
            return Phase.FAILED
        case "Running":
            return Phase.PENDING if spark.waiting else Phase.RUNNING
        case "Pending" | "":
            # A pod is pending for as long as any of its containers waits.
            return Phase.RUNNING if spark.started_at else Phase.PENDING
        case _:
            return Phase.UNKNOWN


def has_ended(pod: Pod) -> bool:
    """Whether the pod as a whole is over, sidecars and all."""
    return pod.phase in ("Succeeded", "Failed")


def has_started(pod: Pod) -> bool:
    """Whether any of the pod's work may have been done."""
    return pod.phase not in ("", "Pending") or any(c.started_at or c.exit for c in pod.containers)


def stays(pod: Pod) -> bool:
    """Whether the pod exists, and nobody has asked to delete it."""
    return not pod.gone and not is_terminating(pod.meta)


def has_no_grace(pod: Pod) -> bool:
    """Whether the pod is deleted and has no grace period left, so only a finalizer keeps it."""
    return is_terminating(pod.meta) and not pod.meta.deletion_grace_period_seconds


def is_held(pod: Pod) -> bool:
    """Whether the pod exists and has Stoker's finalizer."""
    return labels.RUN_TRACKING in pod.meta.finalizers and not pod.gone


def possible_time(pod: Pod, reported: datetime | None, now: datetime) -> datetime | None:
    """A time that the pod's node reported, unless it lies outside the pod's life."""
    created = pod.meta.creation_timestamp or reported
    return reported if reported and created and created <= reported <= now else None


def is_live(phase: Phase) -> bool:
    """Whether a pod in this phase is starting or running."""
    return phase in _LIVE


def has_exited(phase: Phase) -> bool:
    """Whether a pod in this phase has an outcome."""
    return phase in _EXITED
