"""Kubernetes JSON, as bytes, text, a mapping or a client's model, into typed values."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Protocol, TypeVar

import msgspec
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.kube.problems import Invalid, invalid

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)


class Model(Protocol):
    """An object of kubernetes-asyncio or the official client, such as a `V1Pod`."""

    def to_dict(self) -> Any: ...


Document = bytes | bytearray | memoryview | str | msgspec.Raw | Mapping[str, Any] | Model
Time = Annotated[datetime, msgspec.Meta(tz=True)]

_TEXT = (bytes, msgspec.Raw, str, bytearray, memoryview)
_SNAKE_CASE = ("resource_version", "deletion_timestamp", "owner_references")

FROM_TO_DICT = invalid(
    "metadata",
    "comes from a model's to_dict(), which is not Kubernetes JSON; pass the model itself, or what "
    "ApiClient.sanitize_for_serialization makes of it",
)


def decode(document: Document, shape: type[T]) -> Result[T, Invalid]:
    """The document as a `shape`, or the path of the first field that does not fit."""
    if isinstance(document, Mapping) and _is_from_to_dict(document.get("metadata")):
        return Failure(FROM_TO_DICT)
    try:
        text = document if isinstance(document, _TEXT) else _encode(document)
        return Success(msgspec.json.decode(text, type=shape))
    except (ValueError, TypeError, RecursionError) as error:
        message, _, path = str(error).partition(" - at `$")
        return Failure(invalid(path.removeprefix(".").removesuffix("`"), message))


def decode_what_fits(document: Document, shape: type[S]) -> Result[S, Invalid]:
    """The document as a `shape`, with the default in place of each field that does not fit."""
    types = {each.encode_name: each.type for each in msgspec.structs.fields(shape)}
    fields = decode(document, dict[str, msgspec.Raw]).value_or({})
    fitting = {
        name: value
        for name, value in fields.items()
        if name in types and is_successful(decode(value, types[name]))
    }
    return decode(_encode(fitting), shape)


def _is_from_to_dict(metadata: object) -> bool:
    """Such a dict would lose its owners and its deletion, or have nulls where lists belong."""
    return isinstance(metadata, Mapping) and (
        any(key in metadata for key in _SNAKE_CASE) or metadata.get("selfLink", "") is None
    )


def _as_dict(value: object) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    names = getattr(value, "attribute_map", None)
    if names is None:
        raise TypeError(f"Expected Kubernetes JSON, got `{type(value).__name__}`")
    fields = {key: getattr(value, attribute) for attribute, key in names.items()}
    return {key: item for key, item in fields.items() if item is not None}


_encode = msgspec.json.Encoder(enc_hook=_as_dict).encode
