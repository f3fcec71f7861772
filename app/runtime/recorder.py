"""Keeps each namespace's SparkRecord up to date while this replica leads.

The recorder listens to the cache. When a run starts or ends, the namespace's task reads the record,
has the core add what the cached applications and pods hold, and writes it back. In between it
keeps only the runs that no application holds any more. No pass waits for it, apart from Stoker's
own deletions, so jobs go on when a record cannot be written. `record_writing` has the rules.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import date

import anyio
import structlog
from anyio.abc import TaskGroup
from msgspec.structs import replace

from stoker.app.runtime.cache import Cache
from stoker.app.runtime.ports import Clock, Records
from stoker.core.api.application import Application
from stoker.core.api.record import Recording, day_of
from stoker.core.api.sampled import Sampled
from stoker.core.effects.http import Response
from stoker.core.effects.observed import Observed
from stoker.core.effects.passes import KubeObject
from stoker.core.kube.kinds import APPLICATION
from stoker.core.namespace import record_entries as entries
from stoker.core.namespace import record_writing as writing
from stoker.core.namespace.record_entries import Entry, mark
from stoker.core.namespace.record_keeping import BETWEEN_WRITES
from stoker.core.namespace.record_writing import Attempt, Keeping, Reason, trouble_of
from stoker.core.subjects import Key, key_of

_AT_ONCE = 8
"""Records that are in memory at once."""

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class RecorderContext:
    cache: Cache
    clock: Clock
    records: Records
    includes: Callable[[str], bool]
    """Whether the operator serves the namespace."""
    is_synced: Callable[[str], bool]
    """Whether the cache has all of the namespace's applications and pods."""
    sampled: Callable[[Key], Sampled | None] = lambda key: None

    def objects(self, namespace: str) -> Iterator[KubeObject]:
        yield from self.cache.subjects(APPLICATION).objects(namespace)
        yield from self.cache.pods().objects(namespace)

    def around(self, app: Application) -> Observed:
        return replace(self.cache.observed(key_of(app)), sampled=self.sampled(key_of(app)))


class Recorder:
    def __init__(self, deps: RecorderContext) -> None:
        self._deps = deps
        self._unknown = Keeping(since=deps.clock.now())
        self._namespaces: dict[str, NamespaceRecorder] = {}
        # Namespaces whose calls fail or hang take turns among themselves.
        self._turns = anyio.Semaphore(_AT_ONCE), anyio.Semaphore(_AT_ONCE)
        self._stopping = anyio.Event()
        self._tasks: TaskGroup | None = None

    async def run(self, watched: Collection[str]) -> None:
        """Returns once `finish` has been called and each open record has been closed."""
        stores = self._deps.cache.subjects(APPLICATION), self._deps.cache.pods()
        for store in stores:
            store.listeners.append(self._changed)
        try:
            async with anyio.create_task_group() as self._tasks:
                self.refresh("")
                async with anyio.create_task_group() as searches:
                    for namespace in watched:
                        searches.start_soon(self._find_unfinished, namespace)
                    await self._stopping.wait()
                    searches.cancel_scope.cancel()
        finally:
            self._tasks = None
            for store in stores:
                store.listeners.remove(self._changed)

    def finish(self) -> None:
        self._stopping.set()
        for each in self._namespaces.values():
            each.wake(has_news=False)

    def refresh(self, namespace: str) -> None:
        """The cache has just caught up with this namespace, or with "" with all."""
        found = self._deps.objects(namespace)
        names = {each.meta.namespace for each in found if mark(each) is not None}
        for name in names | {each for each in self._namespaces if namespace in ("", each)}:
            if known := self._of(name):
                known.keeping = replace(known.keeping, since=self._deps.clock.now())
                known.wake(has_news=True)

    def recording(self, namespace: str) -> Recording | None:
        known = self._namespaces.get(namespace)
        return writing.recording_of(known.keeping if known else self._unknown)

    def failing(self) -> list[tuple[str, str]]:
        """The namespaces whose record cannot be written, each with the reason."""
        found = ((name, trouble_of(each.keeping)) for name, each in self._namespaces.items())
        return [(name, reason.value) for name, reason in found if reason]

    async def _find_unfinished(self, namespace: str) -> None:
        """The last leader may have left such a record in a namespace that is empty by now."""
        while isinstance(found := await self._deps.records.unfinished_in(namespace), Response):
            if writing.is_lasting(found):
                return
            await self._deps.clock.sleep(BETWEEN_WRITES)
        for known in filter(None, map(self._of, set(found) - self._namespaces.keys())):
            known.wake(has_news=True)

    def _changed(self, old: KubeObject | None, new: KubeObject | None) -> None:
        matters = mark(old) != mark(new) or (new is None and entries.is_driver(old))
        if matters and (item := new or old) and (known := self._of(item.meta.namespace)):
            known.changed(old, new)

    def _of(self, namespace: str) -> "NamespaceRecorder | None":
        is_new = namespace not in self._namespaces and not self._stopping.is_set()
        if is_new and self._tasks and self._deps.includes(namespace):
            self._namespaces[namespace] = NamespaceRecorder(self._deps, namespace)
            self._tasks.start_soon(self._serve, namespace)
        return self._namespaces.get(namespace)

    async def _serve(self, namespace: str) -> None:
        await self._namespaces[namespace].run(self._turns, self._stopping)
        del self._namespaces[namespace]


class NamespaceRecorder:
    def __init__(self, deps: RecorderContext, namespace: str) -> None:
        self.keeping = Keeping(since=deps.clock.now())
        self._deps = deps
        self._namespace = namespace
        self._woken = anyio.Event()
        self._has_news = False
        self._held: dict[str, Entry] = {}
        """Runs that the record lacks, and that no application or pod holds any more."""
        self._lost_on: set[date] = set()
        """The days of those that were too many to hold."""

    def wake(self, has_news: bool) -> None:
        self._has_news |= has_news
        self._woken.set()

    def changed(self, old: KubeObject | None, new: KubeObject | None) -> None:
        leaving = self._leaving(old, new)
        for entry in leaving:
            if len(self._held) < writing.most_held(self.keeping):
                self._held.setdefault(entry.key, entry)
            else:
                self._lost_on.add(day_of(entry.run.end))
        # Even with no news, the task of a closed record must see that its namespace is empty.
        if new or leaving or not self.keeping.is_open:
            self.wake(has_news=bool(new or leaving))

    def _leaving(self, old: KubeObject | None, new: KubeObject | None) -> list[Entry]:
        deps, counted, now = self._deps, self.keeping.counted, self._deps.clock.now()
        if new:
            return entries.pushed_out(old, new, counted)
        if entries.is_driver(old):
            app = deps.cache.subject(Key(APPLICATION, self._namespace, old.meta.labels.app_name))
            return entries.of_driver(old, app, counted, now)
        return entries.of_deleted(old, deps.around, counted, now, deps.is_synced(self._namespace))

    async def run(self, turns: tuple[anyio.Semaphore, ...], stopping: anyio.Event) -> None:
        """Returns when the replica stops, or when nothing is left in the namespace."""
        deps, namespace = self._deps, self._namespace
        while deps.includes(namespace):
            is_last, self._woken = stopping.is_set(), anyio.Event()
            if deps.is_synced(namespace) and (self._has_news or writing.is_due(self.keeping)):
                async with turns[self.keeping.failure is not None]:
                    await self._update(is_last)
            if is_last:
                return
            await deps.clock.sleep(writing.pause_after(self.keeping), unless=stopping)
            owes = self._has_news or bool(self._held or self._lost_on)
            if writing.is_over(self.keeping, deps.objects(namespace), owes):
                return
            if not stopping.is_set():
                await deps.clock.sleep(writing.rest_after(self.keeping), unless=self._woken)

    async def _update(self, is_last: bool) -> None:
        earlier = trouble_of(self.keeping)
        try:
            await self._attempt(is_last)
        except Exception as error:
            log.error("a record failed; this is a bug", namespace=self._namespace, exception=error)
            self.keeping = writing.failed(self.keeping, Reason.FAILING, "a bug; see the log")
        trouble = trouble_of(self.keeping)
        if trouble and trouble != earlier:
            fields = {"namespace": self._namespace, "reason": self.keeping.message}
            log.warning("cannot write the namespace's SparkRecord; jobs go on", **fields)
        elif earlier and not self.keeping.failure:
            log.info("the namespace's SparkRecord is up to date again", namespace=self._namespace)

    async def _attempt(self, is_last: bool) -> None:
        deps, namespace = self._deps, self._namespace
        found = await deps.records.read(namespace)
        # This attempt takes in all that has happened up to here.
        self._has_news, self._woken = False, anyio.Event()
        held, lost_on = dict(self._held), set(self._lost_on)
        made = writing.attempt(
            self.keeping,
            found,
            list(deps.objects(namespace)),
            deps.around,
            deps.clock.now(),
            held=held.values(),
            lost_on=lost_on,
            is_last=is_last,
        )
        if isinstance(made, Attempt):
            written = await deps.records.write(namespace, made.body, made.exists)
            made = writing.after_write(made, written)
        self.keeping = made
        if not trouble_of(self.keeping):
            self._held = {key: each for key, each in self._held.items() if key not in held}
            self._lost_on -= lost_on
