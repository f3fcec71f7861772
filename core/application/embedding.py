"""Short ways in for another controller, which has an application and its pods as plain JSON."""

from collections.abc import Iterable

from returns.iterables import Fold
from returns.result import Result, Success

from stoker.core.api.application import Application, manifest_of
from stoker.core.api.platform import Platform
from stoker.core.api.status import driver_container, executor_container
from stoker.core.application.ownership import owned_by
from stoker.core.application.readiness import pods_ready
from stoker.core.effects.observed import Observed
from stoker.core.kube.conditions import Finding
from stoker.core.kube.decoding import Document
from stoker.core.kube.pods import decode_pod
from stoker.core.kube.problems import Invalid
from stoker.core.submission.sizing import demand_of


def observe(pods: Iterable[Document]) -> Result[Observed, Invalid]:
    """These pods as what a decision sees, or the first field that cannot be read."""
    return Fold.collect(map(decode_pod, pods), Success(())).map(lambda each: Observed(pods=each))


def readiness_of(app: Application, observed: Observed) -> Finding:
    """Whether the application's current run is ready, whichever operator submitted it."""
    status, own = app.status, owned_by(app, observed)
    demand = (
        status.ledger.demand if status.ledger.format else demand_of(manifest_of(app), Platform())
    )
    containers = driver_container(status), executor_container(status)
    return pods_ready(own.driver, own.executors, demand.executors, *containers)
