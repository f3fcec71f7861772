"""Checks a manifest's own fields. `spark/build.py` checks the Spark properties."""

import re
from collections.abc import Iterator, Mapping

from stoker.core.api.annotations import ACCOUNT_HINT
from stoker.core.api.application import Manifest
from stoker.core.api.platform import Platform, reserved_keys
from stoker.core.api.spec import DynamicAllocation, Spec
from stoker.core.api.spec_pods import MountedConfigMap, MountedSecret, PodSettings
from stoker.core.kube.problems import Problem
from stoker.core.submission.checks.pod_rules import PORT_NAME, PROTOCOL
from stoker.core.submission.conf import roles_of
from stoker.core.submission.plan import LONGEST
from stoker.core.submission.pods.secret_conf import secret_problems
from stoker.core.submission.python.index import index_problems
from stoker.core.submission.python.requirements import requirement_problems
from stoker.core.submission.sizing import MEMORY_LIMIT
from stoker.core.submission.spark.features import LOCAL_DIR
from stoker.core.submission.spark.settings import K8S, OBJECT_NAME, PORT, matching, mismatch

MOST_DRIVER_INGRESSES = 32

_NAME = re.compile(r"[a-z]([-a-z0-9]*[a-z0-9])?")
_DEVICE = matching(r"[^/]+/[^/]+", "a resource with its vendor, such as nvidia.com/gpu")


def name_problems(path: str, name: str, longest: int = LONGEST) -> Iterator[Problem]:
    """Checks a name that will be used in labels and in the names of Services."""
    if len(name) > longest or not _NAME.fullmatch(name):
        yield Problem(
            path,
            f"must be at most {longest} lower-case letters, digits and '-', begin with a letter "
            "and not end in '-', such as daily-report",
        )


def allocation_problems(allocation: DynamicAllocation) -> Iterator[Problem]:
    if not allocation.enabled:
        return
    path, most = "spec.dynamicAllocation.", allocation.max_executors
    counts = {
        "minExecutors": allocation.min_executors,
        "initialExecutors": allocation.initial_executors,
    }
    if most is not None and most < 1:
        yield Problem(path + "maxExecutors", "must be at least 1, such as 10")
    for field, count in counts.items():
        if count is not None and count < 0:
            yield Problem(path + field, "must not be negative, such as 1")
    if most and (allocation.min_executors or 0) > most:
        yield Problem(path + "minExecutors", f"must be at most maxExecutors, such as {most}")


def _conf_problems(
    conf: Mapping[str, str], namespace: str, platform: Platform
) -> Iterator[Problem]:
    """Refuses `sparkConf` entries that would use the operator's rights or another namespace."""
    reserved = reserved_keys(platform)
    for key, value in conf.items():
        if key in reserved:
            yield Problem(f"spec.sparkConf[{key}]", f"is not allowed: {reserved[key]}")
        elif key == K8S + "namespace" and value != namespace:
            message = f"must be {namespace}, or left out; use metadata.namespace"
            yield Problem(f"spec.sparkConf[{key}]", message)


def spec_problems(manifest: Manifest, spec: Spec, platform: Platform) -> Iterator[Problem]:
    """Reports each invalid field. The spec must have passed `embedded_type_problems`."""
    yield from name_problems("metadata.name", manifest.name)
    if spec.mode == "client":
        yield Problem("spec.mode", "client would run the driver in the operator; use cluster")
    if not spec.main_application_file:
        yield Problem("spec.mainApplicationFile", "is required, such as local:///opt/job.py")
    yield from _conf_problems(spec.spark_conf, manifest.namespace, platform)
    yield from allocation_problems(spec.dynamic_allocation)
    if notes := dict(manifest.annotations):
        written = [*spec.spark_conf, *(f"spark.hadoop.{key}" for key in spec.hadoop_conf)]
        yield from secret_problems(notes, written)
        yield from requirement_problems(notes)
        yield from index_problems(notes)
        if hint := notes.get(ACCOUNT_HINT):
            yield from mismatch(f"metadata.annotations[{ACCOUNT_HINT}]", hint, OBJECT_NAME)
    monitoring, exporter = spec.monitoring, spec.monitoring.prometheus
    exposed = monitoring.expose_driver_metrics or monitoring.expose_executor_metrics
    if exporter and exposed and not exporter.jmx_exporter_jar:
        message = "is required, such as /prometheus/jmx_prometheus_javaagent.jar"
        yield Problem("spec.monitoring.prometheus.jmxExporterJar", message)
    for field, name in (
        ("sparkConfigMap", spec.spark_config_map),
        ("hadoopConfigMap", spec.hadoop_config_map),
    ):
        if name:
            yield from mismatch(f"spec.{field}", name, OBJECT_NAME)
    for role, pod in roles_of(spec):
        yield from _pod_problems(f"spec.{role}.", pod, spec)
    yield from _ingress_problems(spec)


def _pod_problems(path: str, pod: PodSettings, spec: Spec) -> Iterator[Problem]:
    if pod.memory_limit:
        yield from mismatch(path + "memoryLimit", pod.memory_limit, MEMORY_LIMIT)
    if pod.gpu and pod.gpu.name and pod.gpu.quantity > 0:
        yield from mismatch(path + "gpu.name", pod.gpu.name, _DEVICE)
    mounts: dict[str, tuple[MountedConfigMap | MountedSecret, ...]] = {
        "configMaps": pod.config_maps,
        "secrets": pod.secrets,
    }
    for field, mounted in mounts.items():
        for index, each in enumerate(mounted):
            yield from mismatch(f"{path}{field}[{index}].name", each.name, OBJECT_NAME)
            if not each.path:
                yield Problem(f"{path}{field}[{index}].path", "is required, such as /etc/settings")
    for index, port in enumerate(pod.ports):
        yield from mismatch(f"{path}ports[{index}].containerPort", str(port.container_port), PORT)
        yield from mismatch(f"{path}ports[{index}].name", port.name or "unnamed", PORT_NAME)
        yield from mismatch(f"{path}ports[{index}].protocol", port.protocol or "TCP", PROTOCOL)
    yield from _scratch_problems(path + "volumeMounts", pod, spec)


def _scratch_problems(path: str, pod: PodSettings, spec: Spec) -> Iterator[Problem]:
    for index, name in undeclared_mounts(pod, spec):
        if name.startswith(LOCAL_DIR):
            yield Problem(f"{path}[{index}].name", "must name one of spec.volumes")
    for index, mount in enumerate(pod.volume_mounts):
        if mount["name"].startswith(LOCAL_DIR) and len(mount["name"]) > LONGEST:
            yield Problem(f"{path}[{index}].name", f"must be at most {LONGEST} characters")


def undeclared_mounts(pod: PodSettings, spec: Spec) -> list[tuple[int, str]]:
    """The index and the name of each of the role's mounts that spec.volumes lacks."""
    declared = {volume["name"] for volume in spec.volumes}
    names = enumerate(mount["name"] for mount in pod.volume_mounts)
    return [(index, name) for index, name in names if name not in declared]


def _ingress_problems(spec: Spec) -> Iterator[Problem]:
    entries = spec.driver_ingress_options
    if len(entries) > MOST_DRIVER_INGRESSES:
        yield Problem(
            "spec.driverIngressOptions", f"may have {MOST_DRIVER_INGRESSES} entries at most"
        )
        return
    for index, entry in enumerate(entries):
        path, earlier = f"spec.driverIngressOptions[{index}].", entries[:index]
        yield from mismatch(path + "servicePort", str(entry.service_port or ""), PORT)
        if any(other.service_port == entry.service_port for other in earlier):
            yield Problem(path + "servicePort", "is already that of an earlier entry")
        if not entry.url_format:
            yield Problem(
                path + "ingressURLFormat", "is required, such as {{$appName}}.example.com"
            )
        elif any(other.url_format == entry.url_format for other in earlier):
            yield Problem(path + "ingressURLFormat", "is already that of an earlier entry")
