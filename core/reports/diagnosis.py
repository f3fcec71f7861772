"""The usual reasons why an application does not move, each with its cure."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from stoker.core.api.application import Application, state_of
from stoker.core.api.status import State
from stoker.core.application import kueue
from stoker.core.application.ownership import Owned, existing_pods
from stoker.core.kube.objects import Meta
from stoker.core.kube.pods import Pod, has_ended
from stoker.core.reports.sayings import sayings_in

_UNPULLABLE = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")


class Diagnosis(Struct, frozen=True):
    """One cause, what shows it, and what to do."""

    cause: str
    evidence: str
    cure: str


def diagnose(
    app: Application, own: Owned, texts: Sequence[str], now: datetime
) -> tuple[Diagnosis, ...]:
    """Each cause once. `texts` are the end of the driver's log and the operator's refusals."""
    pods = existing_pods(own)
    found = [
        *_of_queue(app),
        *(each for pod in pods for each in _of_pod(pod)),
        *_of_deletions([app.meta, *(p.meta for p in pods), *(r.meta for r in own.resources)], now),
    ]
    if state_of(app) is not State.COMPLETED:
        found += _of_texts([app.status.application_state.error_message, *texts])
    return tuple({each.cause: each for each in reversed(found)}.values())[::-1]


def _of_queue(app: Application) -> Iterator[Diagnosis]:
    if kueue.awaits_admission(app):
        yield Diagnosis(
            "WaitingForKueue",
            f"Kueue has not admitted it from queue {kueue.queue_of(app)}",
            "`kubectl describe workloads` says why; usually the ClusterQueue has no quota left.",
        )


def _of_pod(pod: Pod) -> Iterator[Diagnosis]:
    role, obstacle = pod.meta.labels.role, pod.obstacle
    evidence = f"{role} {pod.meta.name}: {obstacle}"
    if obstacle and obstacle.reason in _UNPULLABLE:
        cure = "Check spec.image for a typing mistake, and spec.imagePullSecrets for the registry."
        yield Diagnosis("UnpullableImage", evidence, cure)
    elif obstacle and obstacle.reason == "Unschedulable":
        cure = (
            f"Change spec.{role}'s nodeSelector, affinity, tolerations, claims or size, or add "
            "a node that fits."
        )
        yield Diagnosis("Unschedulable", evidence, cure)
    elif obstacle:
        yield Diagnosis("PodCannotStart", evidence, f"See `kubectl describe pod {pod.meta.name}`.")
    if pod.unreachable and not has_ended(pod):
        cure = "See `kubectl get nodes`. Kubernetes evicts its pods after five minutes."
        yield Diagnosis(
            "NodeNotReady", f"the node of {role} {pod.meta.name} has stopped reporting", cure
        )
    for container in pod.containers:
        if container.exit:
            yield from _of_texts([f"{role} {pod.meta.name}: {container.exit.reason}"])


def _of_deletions(objects: list[Meta], now: datetime) -> Iterator[Diagnosis]:
    for meta in objects:
        if meta.deletion_timestamp and meta.finalizers:
            yield Diagnosis(
                "BlockedByFinalizer",
                f"{meta.name} is being deleted, but is held by {', '.join(meta.finalizers)}",
                "Repair the controller that owns the finalizer. If it is gone for good, remove "
                "metadata.finalizers with `kubectl edit`.",
            )
        elif meta.deletion_timestamp and meta.deletion_timestamp < now:
            yield Diagnosis(
                "StuckTerminating",
                f"{meta.name} has outlasted its grace period, as pods on a dead node do",
                "Once sure that the node is down, delete it or the pod with --force, or run the "
                "operator with --force-delete-after.",
            )


def _of_texts(texts: Sequence[str]) -> Iterator[Diagnosis]:
    return (Diagnosis(*saying) for saying in sayings_in(texts))
