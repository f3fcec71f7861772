"""Which namespaces are served, and the watches that keep the cache current for them."""

from collections.abc import Callable, Collection
from functools import partial

import anyio

from stoker.app.runtime.cache import Cache, Feed
from stoker.app.runtime.ports import Watch, Watches
from stoker.app.runtime.store import Store
from stoker.core.effects.passes import Subject
from stoker.core.kube.kinds import NAMESPACE
from stoker.core.kube.objects import decode_resource


def watched_namespaces(listed: Collection[str], selector: str) -> tuple[str, ...]:
    """Where to watch; "" is everywhere, which a selector needs since labels can change."""
    return tuple(listed) if listed and not selector else ("",)


class Scope:
    """The listed namespaces and those that match the selector; all, if there is neither."""

    def __init__(
        self, watches: Watches, cache: Cache, listed: Collection[str], selector: str
    ) -> None:
        self.on_joined: Callable[[str], None] = lambda namespace: None
        self._listed = frozenset(listed)
        self._everywhere = not (listed or selector)
        self._selected = Store(partial(decode_resource, NAMESPACE))
        self._selected.listeners.append(self._namespace_changed)
        self._watches = {
            (feed, namespace): watches(feed.kind, namespace, feed.selector, store)
            for feed, store in cache.stores.items()
            for namespace in watched_namespaces(listed, selector)
        }
        if selector:
            watch = watches(NAMESPACE, "", selector, self._selected)
            self._watches[Feed(NAMESPACE, selector), ""] = watch
        self._of_subjects: list[Watch] = [
            watch for (feed, _), watch in self._watches.items() if feed.kind in cache.controllers
        ]

    def serves(self, namespace: str) -> bool:
        """Whether objects in this namespace are ours to decide on."""
        return (
            self._everywhere or namespace in self._listed or bool(self._selected.get("", namespace))
        )

    async def run(self) -> None:
        """Watch until cancelled."""
        async with anyio.create_task_group() as watches:
            for watch in self._watches.values():
                watches.start_soon(watch.run)

    async def synced(self) -> None:
        """Wait until every collection has been listed."""
        for watch in self._watches.values():
            await watch.synced()

    async def refresh_subjects(self) -> None:
        """List the subjects again, so that none is older than the last leader's last write."""
        for watch in self._of_subjects:
            watch.relist()
        await self.synced()

    def _namespace_changed(self, old: Subject | None, new: Subject | None) -> None:
        if new and not old:
            self.on_joined(new.meta.name)
