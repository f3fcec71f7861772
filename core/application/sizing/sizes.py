"""The size that a manifest asks for, and the least that its other settings allow."""

import re
from math import ceil

from stoker.core.api.application import Manifest
from stoker.core.api.measured import HEARTBEAT, MEMORY_FRACTION, Sizing
from stoker.core.api.namespace_rules import NamespaceRules
from stoker.core.api.platform import Platform
from stoker.core.api.run_size import RunSize
from stoker.core.kube.kinds import Json
from stoker.core.kube.times import parse_duration
from stoker.core.submission.plan import Plan
from stoker.core.submission.render import plan_run
from stoker.core.submission.run_ids import ANY_RUN
from stoker.core.submission.shapes import readable_spec
from stoker.core.submission.spark import settings
from stoker.core.submission.spark.executors import executor_probe
from stoker.core.submission.spark.resources import heap_and_overhead
from stoker.core.submission.spark.submit_arguments import Conf, ResourceType, Role, resource_type

LEAST_HEAP = 512
"""Spark refuses a heap below 450 MiB."""
LEAST_OVERHEAD = 384
"""Spark's own minimum."""

# The JVM does not start if one of these is larger than the heap.
_SIZED_HEAP = re.compile(r"-Xm[sn]|-XX:(Initial|Min)HeapSize|-XX:(Max)?NewSize")
_MIB = 1000 * settings.MIB


def sizing_of(manifest: Manifest, platform: Platform, rules: NamespaceRules) -> Sizing | None:
    """None if the manifest is invalid."""
    plan, spec = plan_run(manifest, ANY_RUN, platform).value_or(None), readable_spec(manifest)
    if not (plan and spec):
        return None
    kind, requested = resource_type(spec.main_application_file), plan.requested
    driver = _of_role(plan, "driver", kind, rules)
    executor = (0, 0, 0, 0) if requested.local else _of_role(plan, "executor", kind, rules)
    count = 0 if requested.dynamic else requested.most
    size, least = (
        RunSize(
            driver_heap=driver[at],
            driver_overhead=driver[at + 1],
            executor_heap=executor[at],
            executor_overhead=executor[at + 1],
            executors=executors,
        )
        for at, executors in ((0, count), (2, min(count, 1)))
    )
    conf = plan.submit.conf
    fraction, heartbeat = _memory_fraction(conf), _heartbeat(conf)
    return Sizing(size=size, least=least, memory_fraction=fraction, heartbeat_seconds=heartbeat)


def _of_role(
    plan: Plan, role: Role, kind: ResourceType, rules: NamespaceRules
) -> tuple[int, int, int, int]:
    """The heap and the overhead, and the least of each."""
    conf = plan.submit.conf
    heap, overhead = heap_and_overhead(conf, role, kind)
    pod = (plan.driver if role == "driver" else executor_probe(plan.submit))["spec"]
    keys = (f"spark.{role}.{which}JavaOptions" for which in ("extra", "default"))
    options = filter(None, map(conf.get, keys))
    # A pod's own `resources` stay as they are, so smaller containers would save nothing.
    is_fixed = bool(pod.get("resources"))
    least_overhead = (
        overhead if is_fixed or _has_tmpfs(conf, pod) else min(overhead, LEAST_OVERHEAD)
    )
    least_pod = max(
        [LEAST_HEAP, *(-(-each.spec.least_memory // _MIB) for each in rules.limit_ranges)]
    )
    least_heap = max(LEAST_HEAP, least_pod - least_overhead)
    if is_fixed or any(map(_SIZED_HEAP.search, options)):
        least_heap = heap
    least_overhead = min(overhead, max(least_overhead, least_pod - heap))
    return heap, overhead, min(heap, least_heap), least_overhead


def _has_tmpfs(conf: Conf, pod: Json) -> bool:
    """Files in memory count against the pod's limit, and no metric of Spark's shows them."""
    media = ((volume.get("emptyDir") or {}).get("medium") for volume in pod.get("volumes") or ())
    options = (value for key, value in conf.items() if key.endswith(".options.medium"))
    return settings.is_on(conf, settings.K8S + "local.dirs.tmpfs") or "Memory" in (*media, *options)


def _heartbeat(conf: Conf) -> int:
    """Spark writes minutes as `m` or `min`, and reads a bare number as milliseconds."""
    written = conf.get("spark.executor.heartbeatInterval", f"{HEARTBEAT}s")
    text = written.strip().lower().replace("min", "m")
    return ceil(parse_duration(f"{text}ms" if text.isdigit() else text).value_or(HEARTBEAT))


def _memory_fraction(conf: Conf) -> float:
    text = conf.get("spark.memory.fraction")
    if text and settings.FACTOR.accepts(text) and 0 < float(text) <= 1:
        return float(text)
    return MEMORY_FRACTION
