"""Writes a pod's status as a kubelet would."""

from contextlib import suppress

from msgspec import Struct

from stoker.app.sandbox.api import ApiError
from stoker.app.sandbox.kubelet.node import Pod, now
from stoker.core.kube.kinds import POD, Json


class Exit(Struct, frozen=True):
    code: int
    reason: str = ""


EVICTED = Exit(137, "Evicted")


async def report_waiting(pod: Pod, reason: str, message: str) -> None:
    state = {"waiting": {"reason": reason, "message": message}}
    if state != pod.state:
        await _report(pod, "Pending", state, {"waiting": {"reason": "ContainerCreating"}})


async def report_running(pod: Pod, ready: bool = True) -> None:
    state = pod.state if "running" in pod.state else {"running": {"startedAt": now()}}
    await _report(pod, "Running", state, state, ready)


async def report_exit(pod: Pod, end: Exit) -> None:
    """Other containers are taken to run until the pod is deleted, and keep it Running."""
    if end == EVICTED:
        await _report_eviction(pod)
        return
    started = pod.state.get("running", {}).get("startedAt")
    state = pod.state if "terminated" in pod.state else _terminated(pod, end, started)
    if len(pod.manifest["spec"]["containers"]) > 1 and not pod.deleted():
        await _report(pod, "Running", state, {"running": {"startedAt": started}})
    else:
        phase = "Failed" if end.code else "Succeeded"
        await _report(pod, phase, state, _terminated(pod, Exit(0), started))


def _terminated(pod: Pod, end: Exit, started: str | None) -> Json:
    reason = end.reason or ("Error" if end.code else "Completed")
    details = {"exitCode": end.code, "reason": reason, "startedAt": started, "finishedAt": now()}
    from_log = pod.container.get("terminationMessagePolicy") == "FallbackToLogsOnError"
    if end.code and from_log and pod.log.exists():
        details["message"] = pod.log.read_text(errors="replace")[-2048:]
    return {"terminated": details}


async def _report_eviction(pod: Pod) -> None:
    pod.state = _terminated(pod, EVICTED, None)
    message = "The node was low on resource: memory."
    disruption = _condition("DisruptionTarget", True, "TerminationByKubelet") | {"message": message}
    await _write(
        pod,
        phase="Failed",
        reason="Evicted",
        message=message,
        conditions=[disruption, _condition("Ready", False), _condition("ContainersReady", False)],
        containerStatuses=None,
    )


async def _report(pod: Pod, phase: str, main: Json, others: Json, ready: bool = False) -> None:
    pod.state = main
    spec = pod.manifest["spec"]
    initialised = others if phase == "Pending" else _terminated(pod, Exit(0), None)
    await _write(
        pod,
        phase=phase,
        hostIP="127.0.0.1",
        podIP=pod.address,
        podIPs=[{"ip": pod.address}, {"$patch": "replace"}],
        startTime=pod.manifest["status"].get("startTime") or now(),
        conditions=[
            _condition("Initialized", True),
            _condition("ContainersReady", ready),
            _condition("Ready", ready),
        ],
        containerStatuses=[
            _container(c, main if c["name"] == pod.container["name"] else others, ready)
            for c in spec["containers"]
        ],
        initContainerStatuses=[
            _container(c, initialised, False) for c in spec.get("initContainers", ())
        ],
    )


def _container(container: Json, state: Json, ready: bool) -> Json:
    return {
        "name": container["name"],
        "image": container["image"],
        "imageID": "",
        "state": state,
        "ready": ready,
        "started": "running" in state,
        "restartCount": 0,
        # The API server allows a resize only if the node reports these.
        "resources": container.get("resources", {}),
    }


def _condition(name: str, holds: bool, reason: str | None = None) -> Json:
    return {"type": name, "status": str(holds), "reason": reason, "lastTransitionTime": now()}


async def _write(pod: Pod, **status: object) -> None:
    patch = {"metadata": {"uid": pod.uid}, "status": status}
    node = pod.node
    # A refusal means that the pod is gone or replaced, or that a test has finished it by hand.
    with suppress(ApiError):
        await node.call(node.api.patch, POD, pod.namespace, pod.name, patch, "status", True)
