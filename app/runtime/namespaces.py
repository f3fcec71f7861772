"""Which namespaces are served, and the watches that keep the cache current for them."""

from collections.abc import Callable
from functools import partial

import anyio

from stoker.adapters.kubernetes.client import Api
from stoker.adapters.kubernetes.watch import Watch
from stoker.app.runtime.cache import Cache, Feed
from stoker.app.runtime.controller import Object
from stoker.app.runtime.store import Table
from stoker.app.settings import Settings
from stoker.core.kube.kinds import NAMESPACE
from stoker.core.kube.objects import decode_resource


class Scope:
    """The listed namespaces and those that match the selector; all, if there is neither."""

    def __init__(
        self, api: Api, settings: Settings, cache: Cache, on_restart: Callable[[str, str], None]
    ) -> None:
        self.on_joined: Callable[[str], None] = lambda namespace: None
        self._listed = frozenset(settings.namespaces)
        self._everywhere = not (settings.namespaces or settings.namespace_selector)
        self._selected = Table(partial(decode_resource, NAMESPACE))
        self._selected.listeners.append(self._namespace_changed)
        places = [(f, t, n) for f, t in cache.tables.items() for n in settings.watched_namespaces()]
        if settings.namespace_selector:
            places.append((Feed(NAMESPACE, settings.namespace_selector), self._selected, ""))
        self._watches: list[Watch[Object]] = []
        self._of_subjects: list[Watch[Object]] = []
        for (kind, selector), table, namespace in places:
            watch = Watch(api, kind, namespace, selector, table, settings.watch_timeout, on_restart)
            self._watches.append(watch)
            if kind.kind in cache.controllers:
                self._of_subjects.append(watch)

    def serves(self, namespace: str) -> bool:
        """Whether objects in this namespace are ours to decide on."""
        return (
            self._everywhere or namespace in self._listed or bool(self._selected.get("", namespace))
        )

    async def run(self) -> None:
        """Watch until cancelled."""
        async with anyio.create_task_group() as watches:
            for watch in self._watches:
                watches.start_soon(watch.run)

    async def synced(self) -> None:
        """Wait until every collection has been listed."""
        for watch in self._watches:
            await watch.synced()

    async def refresh_subjects(self) -> None:
        """List the subjects again, so that none is older than the last leader's last write."""
        for watch in self._of_subjects:
            watch.relist()
        await self.synced()

    def _namespace_changed(self, old: Object | None, new: Object | None) -> None:
        if new and not old:
            self.on_joined(new.meta.name)
