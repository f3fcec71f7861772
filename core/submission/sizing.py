"""How many executors a manifest asks for, and how large its pods are."""

from stoker.core.api.application import Manifest
from stoker.core.api.platform import Platform
from stoker.core.api.spec import Spec
from stoker.core.api.status import Demand
from stoker.core.api.validation import decode_checked
from stoker.core.kube.kinds import Json
from stoker.core.submission.conf import DYNAMIC, INSTANCES, conf_of, roles_of
from stoker.core.submission.spark.memory import respelled
from stoker.core.submission.spark.settings import AMOUNT, EXECUTOR, HEAP, is_on
from stoker.core.submission.spark.sizes import MIB, mebibytes, spark_spelling
from stoker.core.submission.spark.submit_arguments import Conf


def demand_of(manifest: Manifest, platform: Platform) -> Demand:
    """What a run of this manifest asks of its executors. Nothing, if the spec cannot be read."""
    spec = decode_checked(manifest.spec, Spec).value_or(None)
    return demand_in(conf_of(manifest, spec, platform), spec) if spec else Demand()


def demand_in(conf: Conf, spec: Spec) -> Demand:
    """`demand_of`, for a spec that has been decoded."""
    initial = initial_executors(conf)
    dynamic = is_on(conf, DYNAMIC + "enabled")
    return Demand(
        executors=_count(conf, DYNAMIC + "minExecutors") if dynamic else initial,
        most=max(initial, _count(conf, DYNAMIC + "maxExecutors")) if dynamic else initial,
        keep=conf.get(EXECUTOR + "deleteOnTermination", "").strip().lower() == "false",
        memory_limit=limit_in_mebibytes(spec.executor.memory_limit) * MIB,
    )


def initial_executors(conf: Conf) -> int:
    """How many executors Spark starts with."""
    keys = [INSTANCES]
    if is_on(conf, DYNAMIC + "enabled"):
        keys += [DYNAMIC + "minExecutors", DYNAMIC + "initialExecutors"]
    return max(_count(conf, key) for key in keys)


def limit_in_mebibytes(memory_limit: str) -> int:
    """A `memoryLimit`, or 0 if there is none."""
    return mebibytes(spark_spelling(memory_limit)) or 0


def missing_sizes(manifest: Manifest, platform: Platform) -> Json:
    """A merge patch for the spec, with the effective value of each size that it leaves out."""
    spec = decode_checked(manifest.spec, Spec).value_or(None)
    if spec is None:
        return {}
    conf = conf_of(manifest, spec, platform)
    patch: Json = {}
    for role, pod in roles_of(spec):
        key = f"spark.{role}.memory"
        sizes = {
            "cores": not pod.cores and _count(conf, f"spark.{role}.cores"),
            "memory": not pod.memory and HEAP.accepts(conf[key]) and respelled(conf)[key],
            "instances": role == "executor"
            and not spec.executor.instances
            and initial_executors(conf),
        }
        if fields := {name: size for name, size in sizes.items() if size}:
            patch[role] = fields
    return patch


def _count(conf: Conf, key: str) -> int:
    return int(conf[key]) if key in conf and AMOUNT.accepts(conf[key]) else 0
