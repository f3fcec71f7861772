"""What the driver's pod says about how its run ended."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.application import Application
from stoker.core.api.status import Outcome, driver_container
from stoker.core.kube.objects import is_terminating
from stoker.core.kube.pods import Phase, Pod, container_of, phase_of


class RunEnd(Struct, frozen=True):
    """How a run ended, and when its driver stopped and started, if the kubelet said."""

    outcome: Outcome
    reason: str = ""
    at: datetime | None = None
    started: datetime | None = None


def verdict_on_run(app: Application, driver: Pod | None) -> RunEnd | None:
    """What the driver's exit amounts to, or None if it has had none that counts."""
    if driver and app.suspend and is_terminating(driver.meta):
        # An outside controller's stop may have deleted the driver. That exit is no verdict.
        driver = driver.before_deletion
    if driver is None:
        return None
    container = driver_container(app.status)
    end = _end_of(driver, container)
    return end and replace(end, started=container_of(driver, container).started_at)


def _end_of(driver: Pod, container: str) -> RunEnd | None:
    exit = container_of(driver, container).exit
    at = exit.finished_at if exit else None
    match phase_of(driver, container):
        case Phase.COMPLETED:
            return RunEnd(Outcome.SUCCEEDED, at=at)
        case Phase.FAILED if exit:
            # Kubeflow's wording, which people's alerts match on.
            reason = f"driver container failed with ExitCode: {exit.exit_code}"
            reason += f", Reason: {exit.reason}" + (f" ({driver.cause})" if driver.cause else "")
        case Phase.FAILED:
            reason = f"driver pod failed: {driver.cause or 'no reason given'}"
        case _:
            return None
    return _failure(reason, disruption_of(driver), at)


def lost_driver(last_seen: Pod | None, recorded_disruption: str) -> RunEnd:
    """The end of a run whose driver is gone with no exit seen."""
    seen = disruption_of(last_seen) if last_seen else ""
    return _failure("driver pod not found", seen or recorded_disruption, None)


def disruption_of(driver: Pod) -> str:
    """Why the cluster is taking the pod away, or nothing if it is not."""
    if driver.disruption is None:
        return ""
    return str(driver.disruption) or "DisruptionTarget"


def _failure(reason: str, disruption: str, at: datetime | None) -> RunEnd:
    if disruption:
        return RunEnd(Outcome.DISRUPTED, f"{reason}; disrupted by {disruption}", at)
    return RunEnd(Outcome.FAILED, reason, at)
