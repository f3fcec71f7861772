"""Waits for applications to end, and passes on their changes of state and their logs."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import count

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream, TaskGroup
from returns.pipeline import is_successful

from stoker.adapters.kubernetes.client import ApiError
from stoker.adapters.kubernetes.watch import TROUBLE_AFTER, KubernetesWatch
from stoker.adapters.logs import configure_logs
from stoker.app.client.explaining import causes_of
from stoker.app.client.queue_places import QueuePlaces
from stoker.app.client.session import (
    POLL,
    CallFailed,
    ClientError,
    Session,
    Sink,
    TimedOut,
    copy_log,
    find_log,
)
from stoker.app.runtime.store import InformerStore
from stoker.core.api.application import Application, decode_application
from stoker.core.application.reports.progress import (
    beside_bar,
    exit_code,
    is_superseded,
    progress_line,
)
from stoker.core.application.reports.queue_place import may_be_queued
from stoker.core.application.reports.tasks import live_progress
from stoker.core.effects.observed import Observed
from stoker.core.kube.kinds import APPLICATION
from stoker.core.kube.pods import Pod

_WATCH_TIMEOUT = 60
_PLACE_EVERY = 2
_LOG_TIMEOUT = 30
"""Seconds that a finished application's log may take to end."""


async def follow_all(
    session: Session, apps: Sequence[Application], logs: Sink | None, timeout: float | None
) -> int:
    """Tell the user each change until every application has ended, and give the highest exit code.

    Each run's driver log goes to `logs`.
    """
    configure_logs("error", "console")
    codes: dict[str, int] = {}
    places = QueuePlaces(session)

    async def follow(app: Application) -> None:
        try:
            codes[app.meta.uid] = await _Follower(session, app, logs, places).run(deadline)
        finally:
            session.hide_bar(app.meta.name)

    deadline = anyio.current_time() + (math.inf if timeout is None else timeout)
    async with anyio.create_task_group() as followers:
        for app in apps:
            followers.start_soon(follow, app)
    return max(codes.values())


class _Follower:
    def __init__(
        self, session: Session, app: Application, logs: Sink | None, places: QueuePlaces
    ) -> None:
        self._session, self._app, self._logs, self._places = session, app, logs, places
        self._said = self._logged = ""

    async def run(self, deadline: float) -> int:
        """Look at every version of the object, since a time to live may delete it as it ends."""
        send, versions = anyio.create_memory_object_stream[object](math.inf)
        with send, versions:
            async with anyio.create_task_group() as copies:
                async with anyio.create_task_group() as watching:
                    watching.start_soon(self._watch, send)
                    while (code := await self._look(copies)) is None:
                        with anyio.CancelScope(deadline=deadline) as waiting:
                            await self._await_news(versions)
                        if waiting.cancelled_caught:
                            raise TimedOut(f"timed out; {self._app.meta.name} is {self._said}")
                    watching.cancel_scope.cancel()
                copies.cancel_scope.deadline = anyio.current_time() + _LOG_TIMEOUT
        assert code is not None
        for cause in await causes_of(self._session, self._app) if code else ():
            self._session.tell(f"{self._app.meta.name}: Cause: {cause.headline()}")
            self._session.tell(f"{self._app.meta.name}: Cure: {cause.cure}")
        return code

    async def _await_news(self, versions: ObjectReceiveStream[object]) -> None:
        """A run that waits in the queue is never written, so its place is looked up instead."""
        with anyio.move_on_after(_PLACE_EVERY if may_be_queued(self._app) else math.inf):
            return self._take(await versions.receive())
        with suppress(ClientError):
            return await self._places.read([self._app])

    def _take(self, version: object) -> None:
        if not (isinstance(version, Application) and version.meta.uid == self._app.meta.uid):
            raise ClientError(f"{self._app.meta.name} was deleted")
        self._app = version

    async def _look(self, copies: TaskGroup) -> int | None:
        app, code = self._app, exit_code(self._app)
        superseded = is_superseded(app)
        observed = self._places.add_to(Observed(), app.meta.namespace)
        if self._said != (headline := progress_line(app, observed)):
            self._said = headline
            self._session.tell(f"{app.meta.name}: {headline}")
        if (tasks := live_progress(app)) and not superseded:
            done, total = tasks.completed_tasks, tasks.total_tasks
            self._session.show_bar(app.meta.name, done, total, beside_bar(tasks))
        else:
            self._session.hide_bar(app.meta.name)
        if self._logs and app.status.ledger.driver_uid != self._logged and not superseded:
            with suppress(CallFailed):
                if source := await find_log(self._session, app, None):
                    self._logged = source[0].meta.uid
                    copies.start_soon(_copy_quietly, self._session, *source, self._logs)
        if code is not None and not is_successful(code):
            raise ClientError(f"{app.meta.name}: {code.failure()}")
        return None if code is None else code.unwrap()

    async def _watch(self, send: ObjectSendStream[object]) -> None:
        """Keep watching while the API server is down, or has just restarted and denies all."""
        meta, store, changes = self._app.meta, InformerStore(decode_application), list[object]()
        store.listeners.append(lambda old, new: changes.append(new))
        api, named = self._session.api, f"metadata.name={meta.name}"
        watch = KubernetesWatch(
            api, _WATCH_TIMEOUT, lambda *_: None, APPLICATION, meta.namespace, "", store, named
        )
        denied_since, told = math.inf, False
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch.run)
            while True:
                await anyio.sleep(POLL / 5)
                while changes:
                    await send.send(changes.pop(0))
                if watch.listed and store.get(meta.namespace, meta.name) is None:
                    await send.send(None)
                trouble, now = watch.trouble, anyio.current_time()
                denied = trouble is not None and trouble.code in (401, 403, 404)
                denied_since = min(denied_since, now) if denied else math.inf
                if trouble and now - denied_since > TROUBLE_AFTER:
                    self._session.body_of(trouble)
                if trouble and not told:
                    self._session.tell(
                        f"{meta.name}: still waiting, with no news: {trouble.message}"
                    )
                told = trouble is not None


async def _copy_quietly(session: Session, pod: Pod, container: str, sink: Sink) -> None:
    """A stream that breaks is opened again, and what has been passed on already is skipped."""
    passed = position = 0

    def beyond(chunk: bytes) -> None:
        nonlocal passed, position
        sink(chunk[max(passed - position, 0) :])
        position += len(chunk)
        passed = max(passed, position)

    for tries in count(1):
        position = 0
        try:
            return await copy_log(session, pod, container, beyond, follow="true")
        except ApiError as error:
            if tries == 1:
                session.tell(f"cannot read the log of {pod.meta.name}: {error}")
            if error.response.code in (400, 404) or (error.response.code == 403 and not passed):
                return None
        await anyio.sleep(1)
    return None
