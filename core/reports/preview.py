"""What an operator would make of a manifest in a file, with no cluster to ask.

`check_before_submit` cannot see the operator's flags, so it renders under more and more generous
defaults. A problem that appears every time is an error. Any other is a warning.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from difflib import get_close_matches

from msgspec import Struct, json
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.api.platform import Platform
from stoker.core.api.reports import SAMPLE_UID, Preview
from stoker.core.api.spark_policy import SparkPolicy, decode_policy
from stoker.core.api.validation import (
    mistyped_in_spec,
    unknown_in_manifest,
    without_nulls,
    without_unknown_keys,
)
from stoker.core.application.policy import FindZone, Policy, annotated
from stoker.core.application.spark_policies.in_force import fault_of, in_force
from stoker.core.kube import labels
from stoker.core.kube.decoding import decode
from stoker.core.kube.kinds import APPLICATION, SPARK_POLICY, Json, Kind
from stoker.core.kube.problems import Invalid, Problem
from stoker.core.kube.schemas import hint
from stoker.core.subjects import KINDS
from stoker.core.submission.shapes import shape_problems
from stoker.core.submission.spark.conf_files import DEFAULTS_FILE, write_properties
from stoker.core.submission.spark.settings import K8S
from stoker.core.submission.spark.unsupported import KEYTAB, PRINCIPAL, TOKEN_KEY, TOKEN_SECRET

_NEAR = 0.85
_KINDS = {kind.kind: kind for kind in KINDS}

_TEMPLATE = "pod.yaml"
_LEAST = {K8S + "container.image": "any"}
_SIZES = {
    "spark.executor.cores": "1024",
    "spark.memory.offHeap.size": "1m",
    "spark.testing.reservedMemory": "0",
    **{f"spark.{role}.memory": "1m" for role in (labels.DRIVER, labels.EXECUTOR)},
    **{f"spark.{role}.memoryOverhead": "0" for role in (labels.DRIVER, labels.EXECUTOR)},
    **{f"{K8S}{role}.request.cores": "1m" for role in (labels.DRIVER, labels.EXECUTOR)},
}
_KERBEROS = {KEYTAB: "local:///any", PRINCIPAL: "any", TOKEN_SECRET: "any", TOKEN_KEY: "any"}
_DYNAMIC = {"spark.dynamicAllocation.enabled": "true"}
_DEVICE = re.compile(r'"spark\.(?:task|driver|executor)\.resource\.([-\w]+)\.amount"')


class _Metadata(Struct, rename="camel"):
    name: str = ""
    generate_name: str = ""
    namespace: str = ""


def kind_of(document: Json) -> Kind | None:
    """Which of Stoker's kinds the object means to be, if any."""
    return None if _is_foreign(document) else _KINDS.get(str(document.get("kind")))


def _is_foreign(document: Json) -> bool:
    """The Apache Spark operator has a SparkApplication too."""
    return str(document.get("apiVersion")).startswith("spark.apache.org/")


def misspelt_kind(document: Json) -> Problem | None:
    """What is wrong with an object that is of none of Stoker's kinds, and seems meant to be."""
    name, version = str(document.get("kind")), str(document.get("apiVersion"))
    groups = tuple(each.api_version.partition("/")[0] for each in KINDS)
    near = get_close_matches(name[:100].lower(), [each.lower() for each in _KINDS], 1, _NEAR)
    if kind_of(document) or _is_foreign(document) or not (near or version.startswith(groups)):
        return None
    return Problem("kind", f"must be one of {', '.join(_KINDS)}{hint(name, list(_KINDS))}")


def unknown_fields(document: Json) -> tuple[Problem, ...]:
    """The keys, at any depth, that mean nothing in one of Stoker's kinds."""
    return unknown_in_manifest(KINDS[kind_of(document) or APPLICATION].spec, document)


def preview(
    document: Json,
    namespace: str,
    platform: Platform,
    now: datetime,
    find_zone: FindZone,
    policies: Sequence[Json] = (),
) -> Result[Preview, Invalid]:
    """The objects of the first run of one of Stoker's kinds, or all that is wrong with it.

    Of the SparkPolicies, those in its namespace apply.
    """
    kind = kind_of(document) or APPLICATION
    metadata = without_nulls(document.get("metadata") or {})
    if problems := _envelope_problems(document, kind, metadata):
        return Failure(Invalid(problems))
    identity = {
        "name": metadata.get("name") or metadata.get("generateName", "") + "xxxxx",
        "namespace": metadata.get("namespace") or namespace,
        "uid": metadata.get("uid") or SAMPLE_UID,
    }
    stored = json.encode({"metadata": metadata | identity, "spec": document.get("spec") or {}})
    notes, described = metadata.get("annotations"), KINDS[kind]
    policy = annotated(notes if isinstance(notes, dict) else {}, Policy())
    flags = Policy(platform=platform, find_zone=find_zone)
    applying = policies_for(document, namespace, policies)
    result = described.decode(stored).bind(lambda it: described.preview(it, flags, now, applying))
    problems = policy.problems + (() if is_successful(result) else result.failure().problems)
    # The API server also checks the types of the fields that rendering passes through unread.
    if problems := problems or mistyped_in_spec(described.spec, document.get("spec") or {}):
        return Failure(Invalid(problems))
    seen = result.unwrap()
    return Success(Preview(seen.objects, tuple(dict.fromkeys(seen.warnings + policy.warnings))))


def policies_for(
    document: Json, namespace: str, policies: Sequence[Json]
) -> tuple[SparkPolicy, ...]:
    """Those that are in the document's namespace. `namespace` is that of an object with none."""

    def home(each: Json) -> str:
        return (
            decode(json.encode(each.get("metadata")), _Metadata).value_or(_Metadata()).namespace
            or namespace
        )

    near = (json.encode(each) for each in policies if home(each) == home(document))
    return tuple(filter(None, (decode_policy(each).value_or(None) for each in near)))


def missed_policies(document: Json, namespace: str, policies: Sequence[Json]) -> tuple[str, ...]:
    """A warning, if the manifest may be meant for the namespace of a policy that does not apply."""
    match document:
        case {"metadata": {"namespace": str(own)}} if own:
            return ()
    if not policies or kind_of(document) == SPARK_POLICY or policies_for({}, namespace, policies):
        return ()
    return (
        f"no SparkPolicy in these files applies, since it names no namespace and is checked in "
        f"{namespace}; give --namespace",
    )


def _envelope_problems(document: Json, kind: Kind, metadata: Json) -> tuple[Problem, ...]:
    if misshapen := tuple(shape_problems("metadata", metadata, _Metadata)):
        return misshapen
    problems = []
    if document.get("apiVersion") != kind.api_version:
        problems.append(Problem("apiVersion", f"must be {kind.api_version}"))
    if not (metadata.get("name") or metadata.get("generateName")):
        problems.append(Problem("metadata.name", "is required, such as daily-report"))
    for field in ("labels", "annotations"):
        entries = metadata.get(field)
        for key, value in entries.items() if isinstance(entries, dict) else ():
            if not isinstance(value, str):
                message = f'must be text, as in "{json.encode(value).decode()}"'
                problems.append(Problem(f"metadata.{field}[{key}]", message))
    return tuple(problems)


class Objections(Struct, frozen=True):
    """What no operator would run, and what one might."""

    errors: tuple[Problem, ...]
    warnings: tuple[str, ...]


def check_before_submit(
    document: Json,
    namespace: str,
    now: datetime,
    find_zone: FindZone,
    policies: Sequence[Json] = (),
) -> Objections:
    if fault := fault_of(in_force(policies_for(document, namespace, policies), Platform())):
        rest = check_before_submit(document, namespace, now, find_zone)
        return Objections(rest.errors, (f"it may have to wait for {fault}", *rest.warnings))
    if unknown := unknown_fields(document):
        return Objections(unknown, ())
    plain = preview(document, namespace, Platform(), now, find_zone, policies)
    if is_successful(plain):
        # Whether a field has an effect may depend on a flag, and the operator's events will say.
        told = (each for each in without_unknown_keys(plain.unwrap().warnings) if " --" not in each)
        return Objections((), tuple(told))
    results = (
        preview(document, namespace, each, now, find_zone, policies) for each in _generous(document)
    )
    first, *others = (() if is_successful(each) else each.failure().problems for each in results)
    errors = tuple(one for one in first if all(one.path in _paths(some) for some in others))
    unless = ", unless the operator's own defaults or flags see to it"
    uncertain = (one for one in plain.failure().problems if one.path not in _paths(errors))
    return Objections(errors, tuple(f"{one}{unless}" for one in uncertain))


def _paths(problems: tuple[Problem, ...]) -> set[str]:
    return {each.path for each in problems}


def _generous(document: Json) -> Iterator[Platform]:
    devices = {
        f"spark.{role}.resource.{name}.{setting}": value
        for name in _DEVICE.findall(json.encode(document).decode())
        for role in (labels.DRIVER, labels.EXECUTOR)
        for setting, value in (("amount", "1024"), ("vendor", "any.com"))
    }
    files = {f"{K8S}{role}.podTemplateFile": _TEMPLATE for role in (labels.DRIVER, labels.EXECUTOR)}
    volumes = [{"name": name, "emptyDir": {}} for name in sorted(set(_mounted(document)))]
    for more in ({}, files, _SIZES | devices, _SIZES | devices | files | _KERBEROS | _DYNAMIC):
        yield Platform(
            conf_files={DEFAULTS_FILE: write_properties(_LEAST | more)},
            pod_templates={_TEMPLATE: {"spec": {"volumes": volumes}}},
            image_and_account_conf=True,
        )


def _mounted(node: object) -> Iterator[str]:
    """The volumes that any container mounts, which the operator's pod templates may have."""
    if isinstance(node, dict):
        if "mountPath" in node and isinstance(node.get("name"), str):
            yield node["name"]
        node = list(node.values())
    for each in node if isinstance(node, list) else ():
        yield from _mounted(each)
