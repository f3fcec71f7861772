"""Signs that a cluster is not set up for the operator: an old CRD, or Kubeflow's webhook."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from stoker.core.kube import labels
from stoker.core.kube.decoding import Document, decode
from stoker.core.kube.kinds import Kind

# As Kubeflow's chart and its kustomization name it.
_POD_WEBHOOKS = ("mutate--v1-pod.sparkoperator.k8s.io", "mutate-pod.sparkoperator.k8s.io")


class _Property(Struct):
    properties: dict[str, "_Property"] = {}


class _Components(Struct):
    schemas: dict[str, _Property] = {}


class _OpenApi(Struct):
    components: _Components


def prunes_status(openapi: Document, kind: Kind) -> bool:
    """Whether this OpenAPI document describes the kind with a status that lacks Stoker's part."""
    schemas = decode(openapi, _OpenApi).map(lambda whole: whole.components.schemas).value_or({})
    return any(
        name.endswith(f".{kind.kind}")
        and "stoker" not in schema.properties.get("status", _Property()).properties
        for name, schema in schemas.items()
    )


class _Selector(Struct, rename="camel"):
    match_expressions: list[dict[str, Any]] = []


class _Webhook(Struct, rename="camel"):
    name: str
    object_selector: _Selector | None = None


class _Named(Struct):
    name: str


class _Configuration(Struct):
    metadata: _Named
    webhooks: list[_Webhook] = []


class _Configurations(Struct):
    items: list[_Configuration] = []


def meddling_webhooks(configurations: Document) -> Iterator[str]:
    """The configurations under which Kubeflow's webhook would also change Stoker's pods."""
    exclusion = {"key": labels.RENDERED, "operator": "DoesNotExist"}
    for each in decode(configurations, _Configurations).value_or(_Configurations()).items:
        for hook in each.webhooks:
            terms = (hook.object_selector or _Selector()).match_expressions
            if hook.name in _POD_WEBHOOKS and exclusion not in terms:
                yield each.metadata.name
