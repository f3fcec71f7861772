"""Short ways in for another controller, which has an application and its pods as plain JSON."""

from collections.abc import Iterable

from returns.iterables import Fold
from returns.result import Result, Success

from stoker.core.application import Application, manifest_of
from stoker.core.conditions import Finding
from stoker.core.decoding import Document
from stoker.core.observed import Observed
from stoker.core.ownership import belongings_of
from stoker.core.pods import decode_pod
from stoker.core.problems import Invalid
from stoker.core.readiness import pods_ready
from stoker.core.records import driver_container, executor_container
from stoker.core.submission.plan import Platform
from stoker.core.submission.sizing import demand_of


def observe(pods: Iterable[Document]) -> Result[Observed, Invalid]:
    """These pods as what a decision sees, or the first field that cannot be read."""
    return Fold.collect(map(decode_pod, pods), Success(())).map(lambda each: Observed(pods=each))


def readiness_of(app: Application, observed: Observed) -> Finding:
    """Whether the application's current run is ready, whichever operator submitted it."""
    status, own = app.status, belongings_of(app, observed)
    demand = (
        status.ledger.demand if status.ledger.format else demand_of(manifest_of(app), Platform())
    )
    containers = driver_container(status), executor_container(status)
    return pods_ready(own.driver, own.executors, demand.executors, *containers)
