"""Checks a namespace's SparkPolicies, and combines them into one set of defaults and limits.

Defaults are laid over one another in the order of the policies' names, so a later name wins.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce

from msgspec import Struct, json
from msgspec.structs import replace
from returns.pipeline import is_successful

from stoker.core.api.annotations import OF_INDEX, index_over
from stoker.core.api.application import ANY_MANIFEST
from stoker.core.api.defaults import NO_DEFAULTS, Defaults, with_defaults, with_fields
from stoker.core.api.platform import Platform
from stoker.core.api.spark_policy import Limits, PolicySpec, SparkPolicy
from stoker.core.api.spec import Spec
from stoker.core.api.validation import decode_checked, unknown_in_spec, without_nulls
from stoker.core.application.policy import ANNOTATED, Policy, annotated
from stoker.core.application.spark_policies.limits import breaches, demand_of
from stoker.core.kube.frozen import EMPTY, freeze
from stoker.core.kube.merging import merged
from stoker.core.kube.problems import Invalid, Problem, first_problems
from stoker.core.kube.quantities import thousandths
from stoker.core.kube.remembering import cached
from stoker.core.kube.schemas import hint
from stoker.core.submission.python.index import index_problems
from stoker.core.submission.render import plan_run
from stoker.core.submission.run_ids import ANY_RUN

INVALID_POLICY = "InvalidPolicy"
LARGEST_DEFAULTS = 64 << 10
"""Bytes, for all of a namespace's policies together. Every run's status keeps a copy."""
_DEFAULTS = "spec.defaults."
_WITH_DEFAULT = [*ANNOTATED, *OF_INDEX]
_OF_ONE_JOB = ("mainApplicationFile", "mainClass", "arguments", "suspend", "managedBy", "mode")
_SAMPLE = {"mainApplicationFile": "local:///job.jar", "mainClass": "Main"}
# Each manifest may bring its own, so the sample's are held to no limit.
_ANY = "from-the-manifest"
_ANY_IMAGE = with_fields(NO_DEFAULTS, {"image": _ANY, "sparkVersion": _ANY})
_POD_NAME = "spark.kubernetes.driver.pod.name"


class InForce(Struct, frozen=True, kw_only=True):
    """While any policy has a fault, there are no defaults and no limits, and no run starts."""

    defaults: Defaults = NO_DEFAULTS
    limits: Mapping[str, Limits] = EMPTY
    """By the policy's name, as the faults are."""
    faults: Mapping[str, Invalid] = EMPTY

    def __post_init__(self) -> None:
        freeze(self, "limits", "faults")


def in_force(policies: Iterable[SparkPolicy], platform: Platform) -> InForce:
    return _remembered(tuple(sorted([(each.meta.name, each.spec) for each in policies])), platform)


def fault_of(rules: InForce) -> Problem | None:
    """What a manifest is told of the first bad policy."""
    named = (Problem(f"SparkPolicy {name}", str(why)) for name, why in rules.faults.items())
    return next(named, None)


def _combined(written: tuple[tuple[str, bytes], ...], platform: Platform) -> InForce:
    faults = {name: first_problems(_own_faults(spec)) for name, spec in written}
    if bad := {name: each for name, each in faults.items() if each.problems}:
        return InForce(faults=bad)
    specs = {name: decode_checked(spec, PolicySpec).unwrap() for name, spec in written}
    given = [each.defaults for each in specs.values()]
    notes: Mapping[str, str] = reduce(index_over, [each.annotations for each in given], {})
    fields = reduce(merged, [{}, *(each.spec for each in given)])
    rules = InForce(
        defaults=with_fields(Defaults(annotations=notes), fields),
        limits={name: each.limits for name, each in specs.items()},
    )
    if (joint := first_problems(_joint_faults(rules, platform))).problems:
        having = (name for name, each in specs.items() if each.defaults != PolicySpec().defaults)
        return InForce(faults=dict.fromkeys(having, joint))
    return rules


# Cached, since every decision in the namespace needs it.
_remembered = cached(_combined, most=256)


def _own_faults(text: bytes) -> Iterator[Problem]:
    spec = decode_checked(text, PolicySpec)
    if not is_successful(spec):
        yield from spec.failure().problems
        return
    yield from unknown_in_spec(PolicySpec, json.decode(text))
    limits, defaults = spec.unwrap().limits, spec.unwrap().defaults
    if limits.max_pod_cores is not None and not thousandths(limits.max_pod_cores):
        yield Problem("spec.limits.maxPodCores", "must be a quantity above 0, such as 8 or 500m")
    if limits.max_pod_memory is not None and thousandths(limits.max_pod_memory) < 1000 << 20:
        yield Problem("spec.limits.maxPodMemory", "must be a quantity from 1Mi, such as 32Gi")
    for key in sorted(defaults.annotations.keys() - _WITH_DEFAULT):
        message = f"is not an annotation that overrides a flag{hint(key, _WITH_DEFAULT)}"
        yield Problem(f"{_DEFAULTS}annotations[{key}]", message)
    found = [*annotated(defaults.annotations, Policy()).problems]
    found += index_problems(defaults.annotations)
    refused = [f"spec.{each}" for each in _OF_ONE_JOB if each in defaults.spec]
    match defaults.spec:
        case {"driver": {"podName": _}}:
            refused.append("spec.driver.podName")
    match defaults.spec:
        case {"sparkConf": dict(conf)} if _POD_NAME in conf:
            refused.append(f"spec.sparkConf[{_POD_NAME}]")
    found += [Problem(path, "cannot have a default; set it in each manifest") for path in refused]
    found += unknown_in_spec(Spec, defaults.spec)
    typed = decode_checked(json.encode(without_nulls(defaults.spec) | _SAMPLE), Spec)
    yield from map(
        _in_defaults, [*found, *(() if is_successful(typed) else typed.failure().problems)]
    )


def _joint_faults(rules: InForce, platform: Platform) -> Iterator[Problem]:
    """What the defaults do to a job that sets nothing itself, and that it lacks without them."""
    if (size := len(json.encode(rules.defaults))) > LARGEST_DEFAULTS:
        message = f"the namespace's defaults take {size} bytes, and the limit is {LARGEST_DEFAULTS}"
        yield Problem("spec.defaults", message)
        return
    without = _sample_problems(replace(rules, defaults=NO_DEFAULTS), platform)
    paths = {each.path for each in without}
    new = (each for each in _sample_problems(rules, platform) if each.path not in paths)
    yield from map(_in_defaults, new)


def _sample_problems(rules: InForce, platform: Platform) -> tuple[Problem, ...]:
    written = with_defaults(json.encode(_SAMPLE), rules.defaults)
    spec = with_defaults(written, _ANY_IMAGE)
    plan = plan_run(replace(ANY_MANIFEST, spec=spec), ANY_RUN, platform)
    if not is_successful(plan):
        return plan.failure().problems
    priority = annotated(rules.defaults.annotations, Policy()).priority
    found = breaches(demand_of(plan.unwrap(), json.decode(spec), priority), rules.limits)
    return tuple(each for each in found if _ANY not in each.message)


def _in_defaults(problem: Problem) -> Problem:
    return Problem(_DEFAULTS + problem.path.removeprefix("metadata."), problem.message)
