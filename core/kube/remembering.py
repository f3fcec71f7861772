"""Keeps large values out of the core's caches, where they would stay after their object is gone."""

from collections.abc import Callable, Hashable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

LARGEST_REMEMBERED = 16 << 10
"""Bytes. A larger spec, manifest or list of conf keys is worked on anew each time."""

LONGEST_KEY = 1024
"""Characters in the `repr` of a key of a `SmallKeyCache`."""


class SmallKeyCache(dict[K, V]):
    """`cache[key]` is `compute(key)`. The result is kept only if the key is small.

    This is for code that runs on every pod event. A hit costs one dict lookup, since only a miss
    measures the key. A full cache is emptied.
    """

    def __init__(self, compute: Callable[[K], V], most: int) -> None:
        self._compute, self._most = compute, most

    def __missing__(self, key: K) -> V:
        value = self._compute(key)
        if len(repr(key)) <= LONGEST_KEY:
            if len(self) >= self._most:
                self.clear()
            self[key] = value
        return value

    def cache_clear(self) -> None:
        """Empties it. The name is that of `lru_cache`'s method, which the mutation runner calls."""
        self.clear()
