"""One pod's life on the node: start, exit, grace period, removal."""

import asyncio
import shutil
import traceback
from contextlib import suppress
from time import monotonic

from stoker.app.sandbox.api import ApiError
from stoker.app.sandbox.kubelet.inputs import Inputs, Missing, read_inputs
from stoker.app.sandbox.kubelet.node import Pod
from stoker.app.sandbox.kubelet.script import Player, script_of, steps_of
from stoker.app.sandbox.kubelet.spark_image import run_process
from stoker.app.sandbox.kubelet.status import EVICTED, Exit, report_exit, report_waiting
from stoker.core.kube.kinds import POD

_NEVER_STARTED = Exit(137, "ContainerStatusUnknown")


async def live(pod: Pod) -> None:
    if "manual" in dict(steps_of(script_of(pod) or "")):
        await _leave_to_test(pod)
    else:
        end = await _run_until_killed(pod)
        pod.finished = True
        await report_exit(pod, end)
        await pod.until(pod.deleted)
        if len(pod.manifest["spec"]["containers"]) > 1 and end != EVICTED:
            await report_exit(pod, end)
    api = pod.node.api
    with suppress(ApiError):
        only_this = {"uid": pod.uid}
        await pod.node.call(
            api.delete, POD, pod.namespace, pod.name, gracePeriodSeconds=0, preconditions=only_this
        )
    await pod.until(lambda: pod.gone)
    shutil.rmtree(pod.folder, ignore_errors=True)


async def _leave_to_test(pod: Pod) -> None:
    """With `linger` it ignores the grace period too, as a pod on a dead node does."""
    await pod.until(pod.deleted)
    linger = dict(steps_of(script_of(pod) or "")).get("linger")
    await pod.until(lambda: pod.gone, float(linger or 0))


async def _run_until_killed(pod: Pod) -> Exit:
    """The container sees the deletion as its SIGTERM, and cancellation as its SIGKILL."""
    container = asyncio.create_task(_run(pod))
    container.add_done_callback(lambda _: pod.wake())
    await pod.until(lambda: container.done() or pod.deleted())
    signalled = monotonic()
    while not container.done() and (left := signalled + _grace(pod) - monotonic()) > 0:
        # A second deletion may shorten the grace period.
        await pod.until(container.done, min(left, 0.2))
    container.cancel()
    await asyncio.wait([container])
    return Exit(137) if container.cancelled() else container.result()


def _grace(pod: Pod) -> int:
    return 0 if pod.gone else int(pod.manifest["metadata"].get("deletionGracePeriodSeconds", 0))


async def _run(pod: Pod) -> Exit:
    try:
        scripted = script_of(pod) is not None
        if not scripted:
            pod.address = pod.node.free_address() or pod.address
        inputs = await _await_inputs(pod)
        if inputs is None:
            return _NEVER_STARTED
        return await (Player(pod, inputs).play() if scripted else run_process(pod, inputs))
    # Whatever is wrong with one pod, its owner must hear of it and the others must go on.
    except Exception:
        pod.say(traceback.format_exc())
        return Exit(128, "StartError")


async def _await_inputs(pod: Pod) -> Inputs | None:
    delay = 0.05
    while not pod.deleted():
        try:
            return await read_inputs(pod)
        except Missing as missing:
            # A driver's ConfigMap follows it by milliseconds, which is not worth a write.
            if delay > 0.2:
                await report_waiting(pod, missing.reason, str(missing))
        await pod.until(pod.deleted, delay)
        delay = min(delay * 2, 1)
    return None
