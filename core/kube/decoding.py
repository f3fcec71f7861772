"""Kubernetes JSON, as bytes, text or a mapping from any client, into typed values."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, TypeVar

import msgspec
from returns.result import Failure, Result, Success

from stoker.core.kube.problems import Invalid, invalid

T = TypeVar("T")

Document = bytes | bytearray | memoryview | str | msgspec.Raw | Mapping[str, Any]
Time = Annotated[datetime, msgspec.Meta(tz=True)]


def decode(document: Document, shape: type[T]) -> Result[T, Invalid]:
    """The document as a `shape`, or the path of the first field that does not fit."""
    try:
        text = msgspec.json.encode(dict(document)) if isinstance(document, Mapping) else document
        return Success(msgspec.json.decode(text, type=shape))
    except (ValueError, TypeError, RecursionError) as error:
        message, _, path = str(error).partition(" - at `$")
        return Failure(invalid(path.removeprefix(".").removesuffix("`"), message))
