"""`executor.memoryLimit`. Spark sets the limit to the request, so it is raised in place."""

from stoker.core.api.status import Status, executor_container
from stoker.core.application.status_updates import MEMORY_LIMIT_APPLIED
from stoker.core.effects.observed import Observed, refusal_of, was_performed
from stoker.core.effects.steps import Patch, Read, Step
from stoker.core.kube.conditions import Finding, find_condition
from stoker.core.kube.kinds import POD
from stoker.core.kube.objects import is_terminating
from stoker.core.kube.pods import Pod, container_of, is_live, phase_of
from stoker.core.kube.quantities import parse_quantity
from stoker.core.submission.spark.sizes import MIB


def raise_memory_limits(
    status: Status, executors: tuple[Pod, ...], observed: Observed
) -> tuple[Step, ...] | Finding:
    """The resizes that are due, or the finding that the cluster refuses them."""
    limit = status.ledger.demand.memory_limit
    if not limit or find_condition(status.conditions, MEMORY_LIMIT_APPLIED):
        return ()
    return _resizes(executors, executor_container(status), limit, observed)


def _resizes(
    executors: tuple[Pod, ...], container: str, limit: int, observed: Observed
) -> tuple[Step, ...] | Finding:
    steps: list[Step] = []
    for pod in executors:
        if pod.gone or is_terminating(pod.meta) or not is_live(phase_of(pod, container)):
            continue
        current = parse_quantity(container_of(pod, container).memory_limit)
        if current and current >= limit:
            continue
        resources = {"limits": {"memory": f"{limit // MIB}Mi"}}
        patch = {"spec": {"containers": [{"name": container, "resources": resources}]}}
        resize = Patch(POD, pod.meta.name, patch, "resize")
        refusal = refusal_of(observed, resize)
        if refusal is None:
            steps.append(resize)
        elif not was_performed(observed, Read(POD, pod.meta.name)):
            # A pod that has just gone and a cluster with no resize both answer 404.
            steps.append(Read(POD, pod.meta.name))
        else:
            return Finding(
                False,
                "ResizeRefused",
                "executor.memoryLimit is not applied. It needs Kubernetes 1.33 or later, "
                "permission to patch pods/resize, and executors that are not Guaranteed (leave "
                f"coreLimit out, or set it above the request). The cluster said: {refusal.message}",
            )
    return tuple(steps)
