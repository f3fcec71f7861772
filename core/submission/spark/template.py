"""Pod templates: the shape that the feature steps rely on, and which container is Spark's."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, ValidationError, convert, json

from stoker.core.kinds import Json
from stoker.core.problems import Problem

_TEXT_FIELDS = frozenset(
    {"annotations", "args", "command", "labels", "matchLabels", "nodeSelector", "value", "values"}
)


class _Mount(Struct, rename="camel"):
    name: str
    mount_path: str


class _Resources(Struct):
    requests: dict[str, Any] | None = None
    limits: dict[str, Any] | None = None


class _Container(Struct, rename="camel"):
    name: str | None = None
    args: list[Any] | None = None
    env: list[Any] | None = None
    ports: list[Any] | None = None
    volume_mounts: list[_Mount] | None = None
    resources: _Resources | None = None


class _Spec(Struct, rename="camel"):
    containers: list[_Container] | None = None
    volumes: list[Any] | None = None
    image_pull_secrets: list[Any] | None = None
    node_selector: dict[str, Any] | None = None


class _Metadata(Struct):
    labels: dict[str, Any] | None = None
    annotations: dict[str, Any] | None = None


class _Template(Struct):
    metadata: _Metadata | None = None
    spec: _Spec | None = None


def pod_in(documents: list[Json]) -> Json | None:
    """The pod in a template file, if that is all it holds.

    Spark reads `version: 2` as text where a pod has text; the API server would refuse it.
    """
    match documents:
        case [pod] if pod.get("kind", "Pod") == "Pod" and pod.keys() & {"metadata", "spec"}:
            return {field: _with_text(value, field) for field, value in pod.items()}
        case _:
            return None


def _with_text(value: Any, field: str) -> Any:
    match value:
        case dict():
            textual = field in _TEXT_FIELDS
            return {key: _with_text(item, field if textual else key) for key, item in value.items()}
        case list():
            return [_with_text(item, field) for item in value]
        case int() | float() if field in _TEXT_FIELDS:
            return json.encode(value).decode()
        case _:
            return value


def template_problems(path: str, template: Json | None) -> Iterator[Problem]:
    """A part of the template that is not of the type that a pod has there."""
    try:
        convert(template, _Template | None)
    except ValidationError as error:
        yield Problem(path, f"is not a pod: {error}")


def split_containers(spec: Json, name: str | None) -> tuple[Json, list[Json]]:
    """Spark's container and the others. It is the only one of this name, or else the first."""
    containers: list[Json] = spec.get("containers") or [{}]
    named = [index for index, one in enumerate(containers) if name and one.get("name") == name]
    chosen = named[0] if len(named) == 1 else 0
    return containers[chosen], containers[:chosen] + containers[chosen + 1 :]


def template_text(template: Json) -> str:
    """The file from which the driver makes executors. Spark fails on a pod with no spec."""
    pod = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": template.get("metadata") or {},
        "spec": template.get("spec") or {},
    }
    return json.encode(pod).decode()
