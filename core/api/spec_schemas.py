"""The schema of each kind's spec, and the keys that have no place in it."""

from functools import cache

from stoker.core.api.connect_spec import ConnectSpec
from stoker.core.api.schedule import ScheduleSpec
from stoker.core.api.schema import schema_of
from stoker.core.api.spec import Spec
from stoker.core.api.validation import without_nulls
from stoker.core.kube.kinds import APPLICATION, CONNECT, SCHEDULE, Json, Kind
from stoker.core.kube.problems import MOST_REPORTED, Problem
from stoker.core.kube.schemas import kubernetes_schema, mistyped, unknown_keys

_IDLE = " (the key is ignored)"
_SHAPES = {APPLICATION: Spec, SCHEDULE: ScheduleSpec, CONNECT: ConnectSpec}


def _spec_schema(kind: Kind, open_templates: bool = True) -> Json:
    schema = schema_of(_SHAPES[kind], open_templates)
    if kind == SCHEDULE:
        schema["properties"]["template"] = schema_of(Spec, open_templates)
    return schema


spec_schema = cache(_spec_schema)
"""As the CRD has it, unless templates are not to be open. It is shared, so never change it."""


def unknown_in_spec(kind: Kind, spec: object) -> tuple[Problem, ...]:
    """The spec's unknown keys, those in pod templates too."""
    return unknown_keys(spec, spec_schema(kind, False), "spec")


def mistyped_in_spec(kind: Kind, spec: object) -> tuple[Problem, ...]:
    """The fields whose type the CRD would refuse."""
    return tuple(mistyped(without_nulls(spec), spec_schema(kind), "spec"))


def unknown_in_manifest(kind: Kind, manifest: Json) -> tuple[Problem, ...]:
    """The unknown keys of a whole manifest. Its status is the operator's affair."""
    fields = {"apiVersion": {}, "kind": {}, "status": {}, "spec": spec_schema(kind, False)}
    whole = {"properties": fields | {"metadata": kubernetes_schema("ObjectMeta")}}
    return unknown_keys(manifest, whole, "")


def unknown_key_warnings(kind: Kind, spec: Json) -> tuple[str, ...]:
    """What the operator says of the keys that a CRD let through."""
    unknown = unknown_in_spec(kind, spec)
    listed, more = unknown[:MOST_REPORTED], len(unknown) - MOST_REPORTED
    if more > 0:
        listed += (Problem("spec", f"has {more} more unknown fields, each like those listed"),)
    return tuple(f"{each}{_IDLE}" for each in listed)


def without_unknown_keys(warnings: tuple[str, ...]) -> tuple[str, ...]:
    """The other warnings, for a report that lists the unknown keys apart."""
    return tuple(each for each in warnings if not each.endswith(_IDLE))
