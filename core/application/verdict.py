"""What the driver's pod says about how its run ended."""

from datetime import datetime

from msgspec import Struct

from stoker.core.api.status import Outcome
from stoker.core.kube.pods import Phase, Pod, container_of, phase_of


class RunEnd(Struct, frozen=True):
    """How a run ended, and when, if the kubelet said."""

    outcome: Outcome
    reason: str = ""
    at: datetime | None = None


def verdict_of(driver: Pod, container: str) -> RunEnd | None:
    """The ending that the driver's exit amounts to, or None if it has not exited."""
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
    """The ending of a run whose driver is gone with no exit seen."""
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
