"""Each step of a decision as one API call, always in the subject's own namespace."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import assert_never

import anyio
from msgspec import Struct, json

from stoker.adapters.api import JSON, MERGE_PATCH, STRATEGIC_PATCH, Api, Query, Response, path_of
from stoker.adapters.pacing import Bucket
from stoker.core.kinds import EVENT, Json, Kind
from stoker.core.objects import Meta
from stoker.core.steps import (
    Create,
    Delete,
    Patch,
    PatchSelf,
    Read,
    ReadAll,
    RecordEvent,
    WriteStatus,
)
from stoker.core.times import spell_time

Call = WriteStatus | PatchSelf | Create | Patch | Delete | Read | ReadAll
"""The steps that a pass waits for."""

_LONGEST_EVENT = 2048
_UNNAMED = Response(400, json.encode({"reason": "BadRequest", "message": "the name is empty"}))


class Request(Struct, frozen=True):
    """What is sent for one step."""

    method: str
    path: str
    body: Json | None = None
    content_type: str = JSON
    query: Query | None = None


def request_for(kind: Kind, subject: Meta, step: Call) -> Request:
    """The call that performs a step for this subject."""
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
            return Request("POST", path_of(step.kind, namespace), step.body)
        case Patch():
            path = path_of(step.kind, namespace, step.name, step.subresource)
            return Request("PATCH", path, step.patch, STRATEGIC_PATCH)
        case Delete():
            options = {
                "propagationPolicy": "Background",
                "gracePeriodSeconds": step.grace_seconds,
                "preconditions": {"uid": step.uid, "resourceVersion": step.resource_version},
            }
            return Request("DELETE", path_of(step.kind, namespace, step.name), options)
        case Read():
            return Request("GET", path_of(step.kind, namespace, step.name))
        case ReadAll():
            query = {"labelSelector": f"{step.label}={step.value}"}
            return Request("GET", path_of(step.kind, namespace), query=query)
        case _:
            assert_never(step)


class KubernetesCluster:
    """Performs steps under the rate limit, and writes only while `may_write` holds."""

    def __init__(
        self, api: Api, limit: Bucket | None, may_write: Callable[[], bool], instance: str
    ) -> None:
        self._api = api
        self._limit = limit
        self._may_write = may_write
        self._instance = instance

    async def perform(self, kind: Kind, subject: Meta, step: Call) -> Response:
        """Make the step's call."""
        if isinstance(step, Patch | Delete | Read) and not step.name:
            # Without a name the path would be that of the whole collection.
            return _UNNAMED
        if self._limit and (delay := self._limit.reserve(time.monotonic())):
            await anyio.sleep(delay)
        request = request_for(kind, subject, step)
        return await self._api.request(
            request.method,
            request.path,
            query=request.query,
            body=request.body,
            content_type=request.content_type,
            allowed=self._may_write,
        )

    async def record(self, kind: Kind, subject: Meta, event: RecordEvent, at: datetime) -> Response:
        """Create an event, using only as much of the rate limit as decisions leave."""
        if self._limit:
            while delay := self._limit.delay(time.monotonic()):  # noqa: ASYNC110
                await anyio.sleep(delay)
            self._limit.reserve(time.monotonic())
        stamp = spell_time(at)
        # Times have whole seconds, so within one second it is the name that orders events.
        name = f"{subject.name[:230].rstrip('-.')}.{time.time_ns():x}"
        body = {
            "metadata": {"name": name},
            "involvedObject": {
                "apiVersion": kind.api_version,
                "kind": kind.kind,
                "namespace": subject.namespace,
                "name": subject.name,
                "uid": subject.uid,
            },
            "type": event.type,
            "reason": event.reason,
            "message": event.message[:_LONGEST_EVENT],
            "count": 1,
            "firstTimestamp": stamp,
            "lastTimestamp": stamp,
            "source": {"component": "stoker"},
            "reportingComponent": "stoker",
            "reportingInstance": self._instance,
        }
        path = path_of(EVENT, subject.namespace)
        return await self._api.request("POST", path, body=body, allowed=self._may_write)
