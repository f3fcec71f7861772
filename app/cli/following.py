"""Following applications to their end: their states, their logs and their verdicts."""

import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from itertools import count
from typing import NoReturn

import anyio
import click
from anyio.abc import ObjectSendStream, TaskGroup
from returns.pipeline import is_successful

from stoker.adapters.kubernetes.client import ApiError
from stoker.adapters.kubernetes.watch import TROUBLE_AFTER, KubernetesWatch
from stoker.adapters.logs import configure_logs
from stoker.app.cli.printing import say
from stoker.app.cli.session import Refused, Session
from stoker.app.cli.waiting import TimedOut
from stoker.app.runtime.store import Store
from stoker.core.api.application import Application, decode_application, state_of
from stoker.core.api.connect import Connect
from stoker.core.api.status import PODS_READY
from stoker.core.effects.http import path_of
from stoker.core.kube.conditions import find_condition
from stoker.core.kube.kinds import APPLICATION, POD
from stoker.core.kube.pods import Phase, Pod, phase_of
from stoker.core.reports.user_actions import exit_code, is_superseded, log_source, server_log_source

POLL = 0.25
_WATCH_TIMEOUT = 60
_LOG_PATIENCE = 30
"""Seconds that a finished application's log may take to end."""
_AWAITED = "waiting for the operator to take up an edit or a rerun"

Sink = Callable[[bytes], object]


async def follow_all(
    session: Session, apps: Sequence[Application], logs: Sink | None, timeout: float | None
) -> int:
    """Print each change until every application has ended, and give the highest exit code.

    Each run's driver log goes to `logs`.
    """
    configure_logs("error", "console")
    codes: dict[str, int] = {}

    async def follow(app: Application) -> None:
        codes[app.meta.uid] = await _Follower(session, app, logs).run(deadline)

    deadline = anyio.current_time() + (math.inf if timeout is None else timeout)
    async with anyio.create_task_group() as followers:
        for app in apps:
            followers.start_soon(follow, app)
    return max(codes.values())


async def exit_when_ended(
    session: Session, apps: Sequence[Application], logs: bool, timeout: float | None
) -> NoReturn:
    """End the command with the code of `follow_all`."""
    code = await follow_all(session, apps, to_stdout if logs else None, timeout)
    raise click.exceptions.Exit(code)


class _Follower:
    def __init__(self, session: Session, app: Application, logs: Sink | None) -> None:
        self._session, self._app, self._logs = session, app, logs
        self._said = self._logged = ""

    async def run(self, deadline: float) -> int:
        """Every version is looked at, since a time to live may delete the last one at once."""
        send, versions = anyio.create_memory_object_stream[object](math.inf)
        with send, versions:
            async with anyio.create_task_group() as copies:
                async with anyio.create_task_group() as watching:
                    watching.start_soon(self._watch, send)
                    while (code := await self._look(copies)) is None:
                        with anyio.CancelScope(deadline=deadline) as waiting:
                            self._take(await versions.receive())
                        if waiting.cancelled_caught:
                            raise TimedOut(f"timed out; {self._app.meta.name} is {self._said}")
                    watching.cancel_scope.cancel()
                copies.cancel_scope.deadline = anyio.current_time() + _LOG_PATIENCE
        assert code is not None
        return code

    def _take(self, version: object) -> None:
        if not (isinstance(version, Application) and version.meta.uid == self._app.meta.uid):
            raise click.ClickException(f"{self._app.meta.name} was deleted")
        self._app = version

    async def _look(self, copies: TaskGroup) -> int | None:
        app, code = self._app, exit_code(self._app)
        superseded = is_superseded(app)
        if self._said != (headline := _AWAITED if superseded else _headline(app)):
            self._said = headline
            say(f"{app.meta.name}: {headline}", err=True)
        if self._logs and app.status.ledger.driver_uid != self._logged and not superseded:
            with suppress(Refused):
                if source := await started(self._session, app, None):
                    self._logged = source[0].meta.uid
                    copies.start_soon(_copy_quietly, self._session, *source, self._logs)
        if code is not None and not is_successful(code):
            raise click.ClickException(f"{app.meta.name}: {code.failure()}")
        return None if code is None else code.unwrap()

    async def _watch(self, send: ObjectSendStream[object]) -> None:
        """It outlasts an API server that is away, and one that has just started and denies all."""
        meta, store, changes = self._app.meta, Store(decode_application), list[object]()
        store.listeners.append(lambda old, new: changes.append(new))
        named = f"metadata.name={meta.name}"
        watch = KubernetesWatch(
            self._session.api,
            _WATCH_TIMEOUT,
            lambda *_: None,
            APPLICATION,
            meta.namespace,
            "",
            store,
            named,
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
                    say(f"{meta.name}: still waiting, with no news: {trouble.message}", err=True)
                told = trouble is not None


async def started(
    session: Session, subject: Application | Connect, executor: int | None
) -> tuple[Pod, str] | None:
    """The pod and container whose log is wanted, once it can have one."""
    if isinstance(subject, Application) and executor is None:
        pods = await session.driver_of(subject)
    else:
        pods = await session.around(subject, POD)
    source = (
        log_source(subject, pods, executor)
        if isinstance(subject, Application)
        else server_log_source(subject, pods, executor)
    )
    return source if source and phase_of(*source) is not Phase.PENDING else None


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


def to_stdout(chunk: bytes) -> None:
    """A sink."""
    click.echo(chunk, nl=False)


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
                say(f"cannot read the log of {pod.meta.name}: {error}", err=True)
            if error.response.code in (400, 404) or (error.response.code == 403 and not passed):
                return None
        await anyio.sleep(1)
    return None


def _headline(app: Application) -> str:
    status = app.status
    ready = find_condition(status.conditions, PODS_READY)
    detail = status.application_state.error_message or (
        ready.message if ready and not status.termination_time else ""
    )
    return (state_of(app).value or "NEW") + (f" ({detail})" if detail else "")
