"""How many executors a manifest asks for, and how large its pods are."""

from stoker.core.api.application import Manifest
from stoker.core.api.platform import Platform
from stoker.core.api.spec import Spec
from stoker.core.api.status import Demand
from stoker.core.api.validation import decode_checked
from stoker.core.submission.conf import DYNAMIC, INSTANCES, conf_of
from stoker.core.submission.spark.settings import AMOUNT, EXECUTOR, is_on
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
        executors=count_in(conf, DYNAMIC + "minExecutors") if dynamic else initial,
        most=max(initial, count_in(conf, DYNAMIC + "maxExecutors")) if dynamic else initial,
        keep=conf.get(EXECUTOR + "deleteOnTermination", "").strip().lower() == "false",
        memory_limit=limit_in_mebibytes(spec.executor.memory_limit) * MIB,
    )


def initial_executors(conf: Conf) -> int:
    """How many executors Spark starts with."""
    keys = [INSTANCES]
    if is_on(conf, DYNAMIC + "enabled"):
        keys += [DYNAMIC + "minExecutors", DYNAMIC + "initialExecutors"]
    return max(count_in(conf, key) for key in keys)


def limit_in_mebibytes(memory_limit: str) -> int:
    """A `memoryLimit`, or 0 if there is none."""
    return mebibytes(spark_spelling(memory_limit)) or 0


def count_in(conf: Conf, key: str) -> int:
    """A setting that is a whole number; 0 if it is absent or malformed."""
    return int(conf[key]) if key in conf and AMOUNT.accepts(conf[key]) else 0
