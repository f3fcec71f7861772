"""What a server and its Service were made from, whichever release made them."""

from stoker.core.api.connect import Connect
from stoker.core.api.fingerprint import is_v1, is_v1_of
from stoker.core.kube.decoding import decode
from stoker.core.kube.kinds import Json


def server_source(connect: Connect) -> Json:
    """What a server is made from: a valid spec, less the Service."""
    written = decode(connect.spec, Json).unwrap()
    return written | {"server": (written.get("server") or {}) | {"service": None}}


def updated(stored: str, present: str, source: Json) -> str:
    """`present`, the fingerprint of `source`, if `stored` is an earlier version of it."""
    return present if is_v1(stored) and is_v1_of(stored, source) else stored
