"""Gang scheduling through Volcano, YuniKorn or the coscheduling plugin."""

from collections.abc import Mapping
from math import ceil
from typing import TypeVar

from msgspec import json
from msgspec.structs import replace

from stoker.core.api.application import Manifest
from stoker.core.api.platform import Platform
from stoker.core.api.spec import Spec
from stoker.core.api.spec_pods import PodSettings
from stoker.core.kube import labels
from stoker.core.kube.kinds import COSCHEDULING_GROUP, VOLCANO_GROUP, Json, Kind
from stoker.core.kube.quantities import parse_quantity
from stoker.core.submission.attachments import attached, run_labels
from stoker.core.submission.conf import roles_of
from stoker.core.submission.names import suffixed
from stoker.core.submission.plan import Attachment
from stoker.core.submission.run_ids import Run
from stoker.core.submission.sizing import initial_executors
from stoker.core.submission.spark.memory import total_memory
from stoker.core.submission.spark.settings import K8S
from stoker.core.submission.spark.submit_arguments import Conf, Role, resource_type

P = TypeVar("P", bound=PodSettings)

_VOLCANO_NAME = "scheduling.k8s.io/group-name"
_COSCHEDULING_NAME = "scheduling.x-k8s.io/pod-group"
_YUNIKORN = "yunikorn.apache.org/"


def gang_scheduler(spec: Spec, platform: Platform) -> str:
    """The scheduler that is to place the pods as a gang, if there is one."""
    name = spec.batch_scheduler or platform.default_batch_scheduler
    known = name in ("volcano", "yunikorn", *platform.kube_scheduler_names)
    return name if platform.batch_scheduler and known else ""


def with_gang(
    manifest: Manifest, run: Run, platform: Platform, spec: Spec, conf: Conf
) -> tuple[Spec, list[Attachment]]:
    """The spec with the gang's labels and annotations, and its PodGroup. `conf` is checked."""
    scheduler = gang_scheduler(spec, platform)
    spec = replace(spec, batch_scheduler=scheduler)
    options = spec.batch_scheduler_options
    if scheduler == "yunikorn":
        return _yunikorn(spec, conf), []
    wanted: Json = {"minMember": 1, "minResources": options.resources or _total(spec, conf)}
    if scheduler in platform.kube_scheduler_names:
        name = suffixed(manifest.name, "pg")
        group = _pod_group(COSCHEDULING_GROUP, manifest, run, name, wanted)
        return _both_marked(spec, {_COSCHEDULING_NAME: name}, {}), [group]
    if _VOLCANO_NAME in spec.driver.annotations:
        # The user brings a PodGroup.
        return spec, []
    given = {"queue": options.queue, "priorityClassName": options.priority_class_name}
    wanted |= {field: value for field, value in given.items() if value}
    name = f"spark-{manifest.name}-pg"
    group = _pod_group(VOLCANO_GROUP, manifest, run, name, wanted)
    return _both_marked(spec, {}, {_VOLCANO_NAME: name}), [group]


def _pod_group(kind: Kind, manifest: Manifest, run: Run, name: str, spec: Json) -> Attachment:
    # One member: the driver has to run before there can be any other.
    marks = run_labels(manifest, run) | {labels.FINGERPRINT: run.fingerprint}
    body = attached(kind, manifest, {"name": name, "labels": marks}, spec=spec)
    return Attachment(kind=kind, body=body, first=True, transient=True)


def _yunikorn(spec: Spec, conf: Conf) -> Spec:
    groups = []
    for role, pod in roles_of(spec):
        group = {
            "name": f"spark-{role}",
            "minMember": _members(role, conf),
            "minResource": {"cpu": _cpu(role, conf), "memory": f"{_memory(role, spec, conf)}Mi"},
            "nodeSelector": {**spec.node_selector, **pod.node_selector},
            "tolerations": pod.tolerations,
            "affinity": pod.affinity,
            "labels": pod.labels,
        }
        if group["minMember"]:
            groups.append({field: value for field, value in group.items() if value})
    queue = spec.batch_scheduler_options.queue
    marks = {"queue": queue} if queue else {}
    name, described = _YUNIKORN + "task-group-name", json.encode(groups).decode()
    driver = {name: "spark-driver", _YUNIKORN + "task-groups": described}
    return replace(
        spec,
        driver=_marked(spec.driver, marks, driver),
        executor=_marked(spec.executor, marks, {name: "spark-executor"}),
    )


def _members(role: Role, conf: Conf) -> int:
    return 1 if role == "driver" else initial_executors(conf)


def _cpu(role: Role, conf: Conf) -> str:
    return conf.get(f"{K8S}{role}.request.cores") or conf[f"spark.{role}.cores"].strip()


def _memory(role: Role, spec: Spec, conf: Conf) -> int:
    return total_memory(conf, role, resource_type(spec.main_application_file))


def _total(spec: Spec, conf: Conf) -> Json:
    counts = [(role, _members(role, conf)) for role, _ in roles_of(spec)]
    return {
        "cpu": f"{sum(count * _millicores(_cpu(role, conf)) for role, count in counts)}m",
        "memory": f"{sum(count * _memory(role, spec, conf) for role, count in counts)}Mi",
    }


def _millicores(quantity: str) -> int:
    return ceil((parse_quantity(quantity) or 0) * 1000)


def _both_marked(spec: Spec, marks: Mapping[str, str], notes: Mapping[str, str]) -> Spec:
    driver, executor = _marked(spec.driver, marks, notes), _marked(spec.executor, marks, notes)
    return replace(spec, driver=driver, executor=executor)


def _marked(pod: P, marks: Mapping[str, str], notes: Mapping[str, str]) -> P:
    return replace(pod, labels={**pod.labels, **marks}, annotations={**pod.annotations, **notes})
