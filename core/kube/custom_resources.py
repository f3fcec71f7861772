"""All of an object's labels and annotations, which `Meta` leaves out to stay small."""

from msgspec import Struct
from returns.result import Result

from stoker.core.kube.decoding import Document, decode
from stoker.core.kube.problems import Invalid


class MetaTexts(Struct, frozen=True):
    """`metadata.labels` and `metadata.annotations`."""

    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None


class _Object(Struct):
    metadata: MetaTexts


def decode_texts(document: Document) -> Result[MetaTexts, Invalid]:
    """The labels and annotations of an object of any kind."""
    return decode(document, _Object).map(lambda wire: wire.metadata)
