"""Executors without a webhook: keeping the settings that Spark would overwrite in a template."""

import re
from collections.abc import Iterator

from msgspec import Struct

from stoker.core.api.spec import Spec
from stoker.core.kube import labels
from stoker.core.kube.kinds import Json
from stoker.core.submission.conf import DYNAMIC, EXECUTOR_ENV
from stoker.core.submission.overlay import added_env, scheduler_of
from stoker.core.submission.spark.application import CONF_DIR
from stoker.core.submission.spark.settings import EXECUTOR, K8S, is_on
from stoker.core.submission.spark.sizes import mebibytes, spark_spelling
from stoker.core.submission.spark.submit_arguments import Conf

DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container"

_SECRET_ENV = EXECUTOR + "secretKeyRef."
_REFERENCE = re.compile(r"\$\$|\$\(([^)]*)\)")
_DOWNWARD = {
    "SPARK_APPLICATION_ID": f"metadata.labels['{labels.APP_SELECTOR}']",
    "SPARK_EXECUTOR_ID": f"metadata.labels['{labels.EXECUTOR_ID}']",
    "SPARK_RESOURCE_PROFILE_ID": "metadata.labels['spark-exec-resourceprofile-id']",
    "SPARK_EXECUTOR_POD_IP": "status.podIP",
    "SPARK_EXECUTOR_POD_NAME": "metadata.name",
}
# Spark sets these before those of `spark.executorEnv.*`, and the others after.
_SET_EARLY = frozenset(
    {
        "SPARK_USER",
        "SPARK_DRIVER_URL",
        "SPARK_EXECUTOR_CORES",
        "SPARK_EXECUTOR_MEMORY",
        "SPARK_APPLICATION_ID",
        "SPARK_CONF_DIR",
        "SPARK_EXECUTOR_ID",
        "SPARK_RESOURCE_PROFILE_ID",
    }
)
_SET_LATE = frozenset({"SPARK_EXECUTOR_POD_IP", "SPARK_EXECUTOR_POD_NAME", "SPARK_LOCAL_DIRS"})


class ExecutorOverrides(Struct, frozen=True):
    """The conf and the template's variables, and what no override could keep."""

    conf: Conf
    env: list[Json]
    warnings: tuple[str, ...]


def executor_overrides(spec: Spec, conf: Conf) -> ExecutorOverrides:
    """What makes Spark's executor pod the one that Kubeflow's webhook would have made."""
    env = added_env(spec, spec.executor)
    beaten = {prefix + each["name"] for each in env for prefix in (EXECUTOR_ENV, _SECRET_ENV)}
    overrides = {
        EXECUTOR_ENV + each["name"]: each.get("value", "")
        for each in env
        if each["name"] in _SET_EARLY and "valueFrom" not in each
    }
    kept = {key: value for key, value in conf.items() if key not in beaten}
    return ExecutorOverrides(
        conf=kept | overrides | dict(_placement(spec, conf)),
        env=[*_referenced(env, conf), *env],
        warnings=tuple(_warnings(spec, conf, env)),
    )


def _placement(spec: Spec, conf: Conf) -> Iterator[tuple[str, str]]:
    executor = spec.executor
    if (grace := executor.termination_grace_period_seconds) is not None:
        yield EXECUTOR + "terminationGracePeriodSeconds", str(grace)
    wanted = {f"node.selector.{key}": value for key, value in executor.node_selector.items()}
    if scheduler := scheduler_of(spec, executor):
        wanted["scheduler.name"] = scheduler
    for key, value in wanted.items():
        if conf.get(EXECUTOR + key, conf.get(K8S + key, value)) != value:
            yield EXECUTOR + key, value


def _references(env: list[Json]) -> list[str]:
    """The variables that are referred to before this list defines them."""
    defined: set[str] = set()
    names: list[str] = []
    for each in env:
        # With no `)` ahead, each `$(` would be searched to the end of the value.
        closed = "".join(each.get("value", "").rpartition(")")[:2])
        names += [name for name in _REFERENCE.findall(closed) if name not in defined]
        defined.add(each["name"])
    return list(dict.fromkeys(names))


def _referenced(env: list[Json], conf: Conf) -> Iterator[Json]:
    """`$(NAME)` expands only to an earlier variable, and Spark's come after the template's."""
    for name in _references(env):
        if source := _source_of(name, conf):
            yield {"name": name, **source}


def _source_of(name: str, conf: Conf) -> Json | None:
    if _SECRET_ENV + name in conf:
        secret, _, key = conf[_SECRET_ENV + name].partition(":")
        return {"valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}
    if EXECUTOR_ENV + name in conf:
        return {"value": conf[EXECUTOR_ENV + name]}
    if name in _DOWNWARD:
        return {"valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": _DOWNWARD[name]}}}
    if name == "SPARK_EXECUTOR_MEMORY":
        return {"value": f"{mebibytes(spark_spelling(conf['spark.executor.memory']))}m"}
    literals = {
        "SPARK_USER": "spark",
        "SPARK_CONF_DIR": CONF_DIR,
        "SPARK_EXECUTOR_CORES": conf["spark.executor.cores"],
    }
    return {"value": literals[name]} if name in literals else None


def _warnings(spec: Spec, conf: Conf, env: list[Json]) -> Iterator[str]:
    executor = spec.executor
    for each in env:
        name = each["name"]
        if name in _SET_LATE or (name in _SET_EARLY and "valueFrom" in each):
            yield f"spec.executor.env: Spark sets {name} itself, and its value wins"
    for name in _references(env):
        if name in _SET_EARLY | _SET_LATE and not _source_of(name, conf):
            yield f"spec.executor.env: $({name}) is not expanded, since Spark sets it later"
    if executor.lifecycle and is_on(conf, "spark.decommission.enabled"):
        yield "spec.executor.lifecycle: spark.decommission.enabled puts Spark's hook there"
    if executor.gpu and is_on(conf, DYNAMIC + "enabled"):
        yield "spec.executor.gpu: executors of other resource profiles than the default get none"
