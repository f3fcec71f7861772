"""What counts as an edit: a change in the spec's fingerprint.

Fingerprints are stored in clusters, and an upgrade must never look like an edit. To change
what is covered, give the result a new version; stored ones of another version are adopted.
"""

from hashlib import sha256
from typing import Any

from msgspec import json

from stoker.core.kube.kinds import Json

_VERSION = "v1-"
_NOT_EDITS = ("suspend", "timeToLiveSeconds")


def fingerprint(spec: Json) -> str:
    """A label-safe digest of the spec, the same however a client spells it."""
    covered = {key: value for key, value in spec.items() if key not in _NOT_EDITS}
    covered["mode"] = spec.get("mode") or "cluster"
    return _VERSION + sha256(json.encode(_pruned(covered), order="sorted")).hexdigest()[:32]


def is_comparable(stored: str) -> bool:
    """Whether a stored fingerprint was made the way `fingerprint` makes them."""
    return stored.startswith(_VERSION)


def _pruned(value: Any) -> Any:
    """Typed clients add nulls, `{}` and `[]`. List items stay, since position has meaning."""
    if isinstance(value, dict):
        fields = ((key, _pruned(item)) for key, item in value.items())
        return {key: item for key, item in fields if item not in (None, {}, [])}
    if isinstance(value, list):
        return [_pruned(item) for item in value]
    return value
