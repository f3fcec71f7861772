"""A line in which namespaces take turns, so that one tenant's flood delays only that tenant."""

from collections import OrderedDict
from collections.abc import Iterator

from stoker.app.runtime.cache import Key


class RoundRobin:
    """A set of keys: first in, first out within a namespace, and round robin across them."""

    def __init__(self) -> None:
        self._lines: OrderedDict[str, OrderedDict[Key, None]] = OrderedDict()
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, key: Key) -> None:
        """Join the line, or keep the place already held."""
        line = self._lines.setdefault(key.namespace, OrderedDict())
        self._size += key not in line
        line[key] = None

    def discard(self, key: Key) -> None:
        """Leave the line, if in it."""
        line = self._lines.get(key.namespace)
        if line and key in line:
            del line[key]
            self._size -= 1
            if not line:
                del self._lines[key.namespace]

    def namespaces(self) -> Iterator[str]:
        """Those that have a key in the line, in the order of their turns."""
        return iter(self._lines)

    def pop(self, namespace: str | None = None) -> Key:
        """The next key of this namespace, or of the one whose turn it is. There must be one."""
        namespace = next(self.namespaces()) if namespace is None else namespace
        self._lines.move_to_end(namespace)
        key = next(iter(self._lines[namespace]))
        self.discard(key)
        return key
