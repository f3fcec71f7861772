"""A user's connection to one cluster. It retries calls, and raises errors in plain words."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from functools import partial
from itertools import count
from typing import Any, TypeVar

import anyio
from msgspec import DecodeError
from returns.pipeline import is_successful
from returns.result import Result

from stoker.adapters.kubernetes.client import Api
from stoker.adapters.kubernetes.paging import list_pages
from stoker.core.api.application import Application
from stoker.core.effects.http import MERGE_PATCH, Query, Response, path_of
from stoker.core.effects.observed import decode_as
from stoker.core.kube import labels
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.decoding import Document
from stoker.core.kube.kinds import NAMESPACE, POD, Json, Kind
from stoker.core.kube.pods import Pod
from stoker.core.kube.problems import Invalid
from stoker.core.reports.user_actions import readable_log
from stoker.core.subjects import KINDS, kinds_meant

T = TypeVar("T")
S = TypeVar("S", bound=Subject)


_TRIES = 5
_TRANSIENT = (0, 429, 500, 502, 503, 504)
FROM_WATCH_CACHE: Query = {"resourceVersion": "0"}
POLL = 0.25
"""Seconds between two reads, for a caller that waits for a change."""

Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]
"""Takes a title and a total, and gives a function to call with each amount of work done."""
Sink = Callable[[bytes], object]


class ClientError(Exception):
    """The work cannot go on. The message is meant for the user."""


class CallFailed(ClientError):
    """The API server answered with an error. Code 0 means that it did not answer."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


class NotFound(ClientError):
    """No subject has that name, or it has been deleted."""


class WrongKind(ClientError):
    """The user wrote `KIND/NAME` with a kind that the command does not take."""


class TimedOut(ClientError):
    """The wait has ended, but the job has not."""


class Session:
    """One cluster and namespace. An empty namespace is all of them."""

    def __init__(self, api: Api, namespace: str) -> None:
        self.api, self.namespace = api, namespace
        self.retry_seconds = 0.0
        """How long to keep retrying a transient error, beyond the first few tries."""
        self.freshness: Query = {}
        """Added to the lists of a subject's objects. By default they show the latest writes."""
        self.on_page: Callable[[int], None] = lambda count: None
        """Told how many objects each page of a list had."""
        self.tell: Callable[[str], None] = lambda line: None
        """Shows the user a warning or a change of state."""
        self.progress: Progress = lambda title, total: nullcontext(lambda count: None)
        self.show_bar: Callable[[str, int, int, str], None] = lambda name, done, total, words: None
        """Keeps a bar of that name in view, until `hide_bar`."""
        self.hide_bar: Callable[[str], None] = lambda name: None

    @property
    def where(self) -> str:
        return f"namespace {self.namespace}" if self.namespace else "any namespace"

    async def call(self, method: str, path: str, **options: Any) -> bytes:
        """The response's body. A write is sent again only if it is known to have had no effect."""
        until = anyio.current_time() + self.retry_seconds
        for tries in count(1):
            response = await self.api.request(method, path, **options)
            again = response.code in (_TRANSIENT if method == "GET" else (429,))
            if not again or (tries >= _TRIES and anyio.current_time() >= until):
                break
            await anyio.sleep(max(0.05 * 2 ** min(tries, _TRIES), response.retry_after))
        return self.body_of(response)

    async def get(self, path: str) -> bytes | None:
        try:
            return await self.call("GET", path)
        except CallFailed as refused:
            if refused.code == 404:
                return None
            raise

    async def patch(self, subject: Subject, patch: Json) -> Any:
        """Send a merge patch, and return the patched subject."""
        path = path_of(subject.kind, subject.meta.namespace, subject.meta.name)
        body = await self.call("PATCH", path, body=patch, content_type=MERGE_PATCH)
        return KINDS[subject.kind].decode(body).unwrap()

    def body_of(self, response: Response) -> bytes:
        if not response.ok:
            unreachable = f"cannot reach {self.api.server}: " if response.code == 0 else ""
            raise CallFailed(unreachable + response.message, response.code)
        return response.body

    async def find(
        self,
        kind: Kind,
        namespace: str,
        query: Query,
        read: Callable[[Document], Result[T, Invalid]],
    ) -> list[T]:
        """The objects that match, less any that cannot be read."""
        found: list[T] = []
        path = path_of(kind, namespace)
        try:
            async for page in list_pages(lambda asked: self.call("GET", path, query=asked), query):
                results = [read(each) for each in page.items or ()]
                found += (each.unwrap() for each in results if is_successful(each))
                self.on_page(len(results))
        except DecodeError as error:
            raise ClientError(f"{self.api.server} did not answer with Kubernetes JSON") from error
        return found

    async def lacks_namespace(self, name: str) -> bool:
        """False if the name is empty, or if the user may not read namespaces."""
        path = path_of(NAMESPACE, name=name)
        return bool(name) and (await self.api.request("GET", path)).code == 404

    async def subjects(self, name: str | None, kinds: Sequence[Kind] = ()) -> list[Subject]:
        """Find `NAME` or `KIND/NAME`, trying each kind until one matches. No name means all."""
        meant, bare = kinds_meant(name or "")
        known = ", ".join(f"{KINDS[kind].short_name}/{bare}" for kind in kinds or KINDS)
        if not (kinds := [kind for kind in meant if not kinds or kind in kinds]):
            raise WrongKind(f"{name} is not of a kind that this takes; it takes {known}")
        query = {"fieldSelector": f"metadata.name={bare}"} if name else {}
        found: list[Subject] = []
        for kind in kinds:
            try:
                found += await self.find(kind, self.namespace, query, KINDS[kind].decode)
            except CallFailed as refused:
                # The other kinds may not be installed, or not be for this user to see.
                if kind == kinds[0] or refused.code not in (403, 404):
                    raise
            if name and found:
                break
        if not found:
            raise NotFound(f"no {kinds[0].kind} {name or 'exists'} in {self.where}")
        return found

    async def subject(self, name: str, *kinds: Kind) -> Any:
        """The one subject of this name, which is of one of these kinds if any are given."""
        first, *others = await self.subjects(name, kinds)
        if others:
            places = ", ".join(each.meta.namespace for each in (first, *others))
            raise ClientError(f"{name} exists in {places}; choose one with -n")
        return first

    async def again(self, subject: S) -> S:
        """The same subject as it is now."""
        kind, meta = subject.kind, subject.meta
        query = {"fieldSelector": f"metadata.name={meta.name}"}
        found: list[S] = await self.find(kind, meta.namespace, query, KINDS[kind].decode)
        for each in found:
            if each.meta.uid == meta.uid:
                return each
        raise NotFound(f"{meta.name} was deleted")

    async def around(self, subject: Subject, kind: Kind) -> list[Any]:
        """The objects of one kind that carry the subject's name."""
        if len(subject.meta.name) > labels.LONGEST_VALUE:
            return []
        label = KINDS[subject.kind].label
        query = {"labelSelector": f"{label}={subject.meta.name}", **self.freshness}
        return await self.find(kind, subject.meta.namespace, query, partial(decode_as, kind))

    async def driver_of(self, app: Application) -> list[Any]:
        """The pod of the recorded driver's name, if any. A list would scan the whole namespace."""
        name = app.status.driver_info.pod_name
        found = await self.get(path_of(POD, app.meta.namespace, name)) if name else None
        return [decode_as(POD, found).unwrap()] if found else []


async def find_log(
    session: Session, subject: Subject, executor: int | None
) -> tuple[Pod, str] | None:
    """The pod and container whose log is wanted, once it can have one."""
    if isinstance(subject, Application) and executor is None:
        pods = await session.driver_of(subject)
    else:
        pods = await session.around(subject, POD)
    return readable_log(subject, pods, executor)


def open_log(
    session: Session, pod: Pod, container: str, **query: str
) -> AbstractAsyncContextManager[AsyncIterator[bytes]]:
    """The chunks of the container's log. Raises ApiError."""
    path = path_of(POD, pod.meta.namespace, pod.meta.name, "log")
    return session.api.stream(path, query={"container": container, **query})


async def copy_log(session: Session, pod: Pod, container: str, sink: Sink, **query: str) -> None:
    """Pass the container's log on as it comes. Raises ApiError."""
    async with open_log(session, pod, container, **query) as chunks:
        async for chunk in chunks:
            sink(chunk)
