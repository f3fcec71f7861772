"""Which pod the collector calls for an application. It is only ever the recorded driver."""

import re
from datetime import datetime

from stoker.core.api.application import Application, state_of
from stoker.core.api.sampled import NoAnswer, Sampled, Target
from stoker.core.api.status import ACTIVE, driver_container
from stoker.core.application.reports.links import spark_ui_of
from stoker.core.application.sampling.requests import TIMEOUT
from stoker.core.application.sampling.storing import is_out_of_reach
from stoker.core.application.starting.ownership import owned_by
from stoker.core.effects.observed import Observed
from stoker.core.kube.pods import Phase, Pod, phase_of
from stoker.core.kube.times import format_time

_IP = re.compile(r"[0-9]{1,3}(\.[0-9]{1,3}){3}|[0-9a-f]{0,4}(:[0-9a-f]{0,4}){2,7}")
_FAILURES = {
    NoAnswer.REFUSED: "nothing listens on its UI port",
    NoAnswer.UNREACHABLE: "no connection is made; a NetworkPolicy may keep the operator out",
    NoAnswer.TIMED_OUT: f"it takes over {TIMEOUT} s to answer",
    NoAnswer.TOO_LARGE: "its replies are too large",
    NoAnswer.NOT_OK: "it answers with an error or a redirect, as with HTTPS or a sign-in filter",
    NoAnswer.UNREADABLE: "its replies are not those of Spark",
}


def driver_target(app: Application, observed: Observed) -> Target | None:
    ledger = app.status.ledger
    if app.other_manager or state_of(app) not in ACTIVE or not ledger.running_since:
        return None
    ui, driver = spark_ui_of(app), owned_by(app, observed).driver
    if not (ui and driver and driver.meta.uid == ledger.driver_uid):
        return Target(pod_uid=ledger.driver_uid, ip="", port=0, started=ledger.running_since)
    is_running = phase_of(driver, driver_container(app.status)) is Phase.RUNNING
    return target_of(driver, is_running, ui.port, ledger.running_since, ledger.sampled)


def why_unsampled(has_collector: bool, has_ui: bool, driver: Pod | None) -> str:
    """Why the collector does not call this driver; empty if it does."""
    if not has_collector:
        return "the operator runs with --enable-collector=false"
    if not has_ui:
        return "spark.ui.enabled is false, so the driver serves no REST API"
    return "the driver is on its node's network" if driver and driver.host_network else ""


def why_unreached(sampled: Sampled | None) -> str:
    """Why the driver has not answered for a while; empty if it has."""
    if not (sampled and sampled.failure and sampled.failing_since and is_out_of_reach(sampled)):
        return ""
    since, why = format_time(sampled.failing_since), _FAILURES[sampled.failure]
    return f"the driver's REST API could not be reached from {since} on: {why}"


def target_of(
    pod: Pod, is_running: bool, port: int, started: datetime, stored: Sampled | None
) -> Target:
    """On the host's network the IP is the node's. Once a pod has ended, another may have its IP."""
    is_own_ip = is_running and not (pod.gone or pod.host_network) and _IP.fullmatch(pod.ip)
    return Target(
        pod_uid=pod.meta.uid,
        ip=pod.ip if is_own_ip else "",
        port=port,
        started=started,
        stored=stored if stored and stored.pod_uid == pod.meta.uid else None,
    )
