"""Each step as a request to the Kubernetes API, for any HTTP client to send."""

import re
from collections.abc import Mapping
from typing import assert_never
from urllib.parse import quote

from msgspec import Struct

from stoker.core.effects.steps import (
    Create,
    Delete,
    DryRun,
    Patch,
    PatchSelf,
    Read,
    ReadAll,
    ReadEvents,
    ReadLog,
    ReadRecord,
    WriteStatus,
)
from stoker.core.kube.decoding import decode
from stoker.core.kube.kinds import APPLICATION, Json, Kind
from stoker.core.kube.objects import Meta
from stoker.core.kube.remembering import cached

JSON = "application/json"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"

DIAGNOSTIC_TIMEOUT = 2
LOG_LINES = 2000
LOG_BYTES = 2 << 20

_PLAIN = re.compile(r"[a-z0-9][-.a-z0-9]*").fullmatch

Query = Mapping[str, str | int]
Call = WriteStatus | PatchSelf | Create | Patch | Delete | Read | ReadAll | DryRun
"""The steps that a pass waits for."""


class Request(Struct, frozen=True):
    """What is sent for one step."""

    method: str
    path: str
    body: Json | None = None
    content_type: str = JSON
    query: Query | None = None
    timeout: float | None = None
    """Seconds after which to give up, if that is sooner than the client's own limit."""


class _Status(Struct, frozen=True):
    message: str = ""


class Response(Struct, frozen=True):
    """An HTTP response. Code 0 means that none came, and `message` says why."""

    code: int
    body: bytes = b""
    retry_after: float = 0
    warnings: tuple[str, ...] = ()
    """The text of each `Warning` header."""

    @property
    def ok(self) -> bool:
        return 200 <= self.code < 300

    @property
    def message(self) -> str:
        """The API server's error message."""
        return decode(self.body, _Status).value_or(_Status()).message or f"HTTP {self.code}"


def request_for(subject: Meta, step: Call, kind: Kind = APPLICATION) -> Request:
    """The call that performs a step for this subject, always in the subject's own namespace."""
    if isinstance(step, Patch | Delete | Read) and not step.name:
        raise ValueError("`step` has an empty name, so its path would be the whole collection's")
    namespace = subject.namespace
    guard = {"uid": subject.uid, "resourceVersion": subject.resource_version}
    match step:
        case WriteStatus(status):
            body = {
                "apiVersion": kind.api_version,
                "kind": kind.kind,
                "metadata": {"name": subject.name} | guard,
                "status": status,
            }
            return Request("PUT", path_of(kind, namespace, subject.name, "status"), body)
        case PatchSelf(patch):
            guarded = patch | {"metadata": patch.get("metadata", {}) | guard}
            return Request("PATCH", path_of(kind, namespace, subject.name), guarded, MERGE_PATCH)
        case Create():
            return Request("POST", path_of(step.kind, namespace), step.body, timeout=step.timeout)
        case Patch():
            path = path_of(step.kind, namespace, step.name, step.subresource)
            content_type = STRATEGIC_PATCH if step.strategic else MERGE_PATCH
            return Request("PATCH", path, step.patch, content_type)
        case Delete():
            options = {
                "propagationPolicy": "Background",
                "gracePeriodSeconds": step.grace_seconds,
                "preconditions": {"uid": step.uid, "resourceVersion": step.resource_version},
            }
            return Request("DELETE", path_of(step.kind, namespace, step.name), options)
        case ReadLog():
            tail: Query = {
                "container": step.container,
                "tailLines": LOG_LINES,
                "limitBytes": LOG_BYTES,
            }
            path = path_of(step.kind, namespace, step.name, "log")
            return Request("GET", path, query=tail, timeout=DIAGNOSTIC_TIMEOUT)
        case ReadEvents():
            query = {"fieldSelector": f"{step.label}={step.value}"}
            return Request(
                "GET", path_of(step.kind, namespace), query=query, timeout=DIAGNOSTIC_TIMEOUT
            )
        case DryRun():
            path, query = path_of(step.kind, namespace), {"dryRun": "All"}
            return Request("POST", path, step.body, query=query, timeout=DIAGNOSTIC_TIMEOUT)
        case ReadRecord():
            path = path_of(step.kind, namespace, step.name)
            return Request("GET", path, timeout=DIAGNOSTIC_TIMEOUT)
        case Read():
            return Request("GET", path_of(step.kind, namespace, step.name))
        case ReadAll():
            query = {"labelSelector": f"{step.label}={step.value}"}
            return Request("GET", path_of(step.kind, namespace), query=query)
        case _:
            assert_never(step)


def path_of(kind: Kind, namespace: str = "", name: str = "", subresource: str = "") -> str:
    """The path of an object or a collection. Names are escaped, so none can leave the namespace."""
    collection = _remembered(kind, namespace)
    return collection + _segments(name, subresource) if name or subresource else collection


def _collection(kind: Kind, namespace: str) -> str:
    root = "/apis" if "/" in kind.api_version else "/api"
    scope = ("namespaces", namespace) if namespace else ()
    return root + _segments(*kind.api_version.split("/"), *scope, kind.plural)


_remembered = cached(_collection, most=1024)


def _segments(*parts: str) -> str:
    return "".join([f"/{part if _PLAIN(part) else _escaped(part)}" for part in parts if part])


def _escaped(text: str) -> str:
    # Servers decode a path before they route it, so these are escaped twice and match nothing.
    if text in (".", ".."):
        return "%252E" * len(text)
    return quote(text, safe="").replace("%2F", "%252F")
