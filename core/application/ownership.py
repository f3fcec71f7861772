"""Which objects are an application's, and which of those belong to its recorded run.

Anyone can copy a label or take a name, so neither is enough.
"""

from msgspec import Struct

from stoker.core.api.application import Application
from stoker.core.effects.observed import Observed
from stoker.core.kube import labels
from stoker.core.kube.kinds import INGRESS, SERVICE
from stoker.core.kube.objects import Resource, is_owned_by
from stoker.core.kube.pods import Pod

WATCHED = (SERVICE, INGRESS)
"""The kinds that are found by their labels. The status lists a run's other objects."""


class Owned(Struct, frozen=True, kw_only=True):
    """An application's own objects. Only `driver` and `executors` may be `gone`."""

    driver: Pod | None
    """The recorded run's driver."""
    executors: tuple[Pod, ...]
    """The recorded run's executors."""
    strays: tuple[Pod, ...]
    """Drivers and executors of any other run."""
    resources: tuple[Resource, ...]


def owned_by(app: Application, observed: Observed) -> Owned:
    """Sort the observed objects, leaving out every one that is not the application's."""
    drivers: list[Pod] = []
    executors: list[Pod] = []
    strays: list[Pod] = []
    for pod in observed.pods:
        role = pod.meta.labels.role
        if role == labels.DRIVER and _is_recorded_driver(app, pod):
            drivers.append(pod)
        elif role == labels.EXECUTOR and _is_recorded_executor(app, pod):
            executors.append(pod)
        elif role in (labels.DRIVER, labels.EXECUTOR) and is_owned_by(pod.meta, app.meta.uid):
            strays.append(pod)
    made = {each.uid for each in app.status.ledger.made}
    return Owned(
        driver=min(drivers, key=lambda pod: pod.gone, default=None),
        executors=tuple(executors),
        strays=tuple(pod for pod in strays if not pod.gone),
        resources=tuple(
            resource
            for resource in observed.resources
            if resource.meta.uid in made
            or (resource.kind in WATCHED and is_owned_by(resource.meta, app.meta.uid))
        ),
    )


def existing_pods(own: Owned) -> tuple[Pod, ...]:
    """Every pod of the application that still exists, of any run."""
    recorded = (own.driver, *own.executors)
    return (*(pod for pod in recorded if pod and not pod.gone), *own.strays)


def _has_recorded_id(app: Application, pod: Pod) -> bool:
    recorded = app.status.submission_id
    return bool(recorded) and pod.meta.labels.submission_id == recorded


def _is_recorded_driver(app: Application, pod: Pod) -> bool:
    if app.status.ledger.driver_uid:
        return pod.meta.uid == app.status.ledger.driver_uid
    # Kubeflow records no UID.
    return _has_recorded_id(app, pod) and pod.meta.name == app.status.driver_info.pod_name


def _is_recorded_executor(app: Application, pod: Pod) -> bool:
    if _has_recorded_id(app, pod):
        for owner in pod.meta.owner_references:
            if owner.uid == app.meta.uid or owner.name == app.status.driver_info.pod_name:
                return True
    return False
