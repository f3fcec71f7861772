"""Lets the live lists of one namespace take turns.

To answer a list by label, an API server may read the whole namespace from etcd. Many of those at
once hold up its watch of that kind, and so every other tenant's news.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from stoker.app.runtime.hung_calls import HUNG, Sort
from stoker.app.runtime.ports import Clock


class LiveLists:
    """A line for each kind and namespace."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._last: dict[Sort, anyio.Event] = {}

    @asynccontextmanager
    async def turn(self, sort: Sort) -> AsyncIterator[None]:
        """Wait for the list before this one, but no longer than makes a call count as hung."""
        earlier = self._last.get(sort)
        self._last[sort] = over = anyio.Event()
        try:
            if earlier:
                await self._clock.sleep(HUNG, unless=earlier)
            yield
        finally:
            over.set()
            if self._last.get(sort) is over:
                del self._last[sort]
