"""Pod templates: the shape that the feature steps rely on, and which container is Spark's."""

from typing import Any

from msgspec import json

from stoker.core.kube.kinds import Json

_TEXT_FIELDS = frozenset(
    {"annotations", "args", "command", "labels", "matchLabels", "nodeSelector", "value", "values"}
)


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


def split_containers(spec: Json, name: str | None) -> tuple[Json, list[Json]]:
    """Spark's container and the others. It is the only one of this name, or else the first."""
    containers: list[Json] = spec.get("containers") or [{}]
    if len(containers) == 1:
        return containers[0], []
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
