"""What the three custom resources share: metadata, a spec that stays undecoded, and a status."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from msgspec import Raw, Struct
from returns.result import Result

from stoker.core.kube.decoding import Document, decode
from stoker.core.kube.objects import Meta
from stoker.core.kube.problems import Invalid

S = TypeVar("S")

# A copy of the whole manifest, which would double the memory that each object takes.
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


class Stored(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    """A part of a status. It is a stored format: a field may be added, and none may change."""


class Envelope(Struct, Generic[S], frozen=True):
    """A custom resource whose spec is still JSON, since a faulty spec is its own failure."""

    meta: Meta
    labels: Mapping[str, str]
    annotations: Mapping[str, str]
    spec: bytes
    status: S | None


class _Resource(Struct, Generic[S]):
    metadata: Meta
    spec: Raw = Raw(b"{}")
    status: S | None = None


class _AllMetadata(Struct):
    """`Meta` leaves these out to stay small."""

    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None


class _WithAllMetadata(Struct):
    metadata: _AllMetadata


def decode_envelope(document: Document, status: type[S]) -> Result[Envelope[S], Invalid]:
    """A custom resource with a status of this type. Only its metadata and status can fail this."""
    shape: Any = _Resource[status]  # type: ignore[valid-type]
    return decode(document, shape).bind(
        lambda wire: decode(document, _WithAllMetadata).map(
            lambda whole: _envelope(wire, whole.metadata)
        )
    )


def _envelope(wire: _Resource[S], metadata: _AllMetadata) -> Envelope[S]:
    notes = {k: v for k, v in (metadata.annotations or {}).items() if k != _LAST_APPLIED}
    return Envelope(wire.metadata, metadata.labels or {}, notes, bytes(wire.spec), wire.status)
