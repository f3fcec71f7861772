"""The last known state of one watched collection, never older than our own writes to it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Raw, Struct, json
from returns.pipeline import is_successful
from returns.result import Result

from stoker.app.runtime.controller import Object
from stoker.core.kube.decoding import Document
from stoker.core.kube.objects import Meta
from stoker.core.kube.pods import Pod, follow
from stoker.core.kube.problems import Invalid


class Unreadable(Struct, frozen=True):
    """An object that could not be decoded. It harms nothing but itself."""

    meta: Meta
    problem: str


class _Identity(Struct, rename="camel"):
    name: str
    namespace: str = ""
    uid: str = ""
    resource_version: str = ""


class _Identified(Struct):
    metadata: _Identity


_identify = json.Decoder(_Identified).decode

Listener = Callable[[Object | None, Object | None], None]
"""Told of each change as (old, new). On a deletion, `old` is the last state and `new` is None."""


def _is_later(version: str, than: str) -> bool:
    # Resource versions of one kind are decimal numbers of any length.
    return (len(version), version) > (len(than), than)


class Table:
    """Objects by namespace and name. A watch feeds it, and passes add what their calls return."""

    def __init__(self, decode: Callable[[Document], Result[Any, Invalid]]) -> None:
        self.listeners: list[Listener] = []
        self._decode = decode
        self._spaces: dict[str, dict[str, Object]] = {}
        self._ahead: set[tuple[str, str]] = set()
        """Objects that came from a response which the watch has not caught up with."""
        self._doubted: set[tuple[str, str]] = set()

    def get(self, namespace: str, name: str) -> Object | None:
        """The object, if it exists."""
        space = self._spaces.get(namespace)
        return space.get(name) if space else None

    def objects(self, namespace: str = "") -> Iterator[Object]:
        """Every object in the namespace, or in all."""
        for space in [self._spaces.get(namespace, {})] if namespace else self._spaces.values():
            yield from space.values()

    def read(self, document: Raw | bytes, listed: bool = False) -> Object:
        """Decode an object. A relist, or the echo of a write, mostly brings what is known."""
        if self._spaces if listed else self._ahead:
            found = _identify(document).metadata
            known = self.get(found.namespace, found.name)
            if known and (known.meta.uid, known.meta.resource_version) == (
                found.uid,
                found.resource_version,
            ):
                return known
        decoded = self._decode(document)
        if is_successful(decoded):
            item: Object = decoded.unwrap()
            return item
        found = _identify(document).metadata
        meta = Meta(
            name=found.name,
            namespace=found.namespace,
            uid=found.uid,
            resource_version=found.resource_version,
        )
        return Unreadable(meta, str(decoded.failure()))

    def put(self, item: Object) -> None:
        """The watch saw the object added or changed."""
        if not self._is_ahead(item.meta, item.meta.resource_version):
            self._ahead.discard((item.meta.namespace, item.meta.name))
            self._set(item)

    def remove(self, item: Object) -> None:
        """The watch saw the object deleted."""
        meta = item.meta
        old = self.get(meta.namespace, meta.name)
        if old is None or old.meta.uid != meta.uid:
            return
        space = self._spaces[meta.namespace]
        del space[meta.name]
        if not space:
            del self._spaces[meta.namespace]
        self._ahead.discard((meta.namespace, meta.name))
        self._doubted.discard((meta.namespace, meta.name))
        if old.meta.labels != meta.labels:
            # It left the selector. Its new labels may no longer say whose it was.
            item = old
        self._tell(_followed(old, item), None)

    def replace(self, namespace: str, items: Sequence[Object], version: str) -> None:
        """A list found exactly these objects at that version."""
        listed = {item.meta.uid for item in items}
        for old in list(self.objects(namespace)):
            if self._is_ahead(old.meta, version):
                # Our write came after the list, or the cluster was restored from a backup.
                self.doubt(old.meta)
                self._tell(old, old)
            elif old.meta.uid not in listed:
                self.remove(old)
        for item in items:
            if not self._is_ahead(item.meta, version):
                self._ahead.discard((item.meta.namespace, item.meta.name))
                self._set(item)

    def doubt(self, meta: Meta) -> None:
        """Note that the object may have changed in a way that no response has shown."""
        if self.get(meta.namespace, meta.name):
            self._doubted.add((meta.namespace, meta.name))

    def is_doubted(self, meta: Meta) -> bool:
        """Whether the object must be read from the API server before anyone acts on it."""
        return (meta.namespace, meta.name) in self._doubted

    def learn(self, before: Object, item: Object) -> None:
        """A call that was made while the table held `before` returned `item`."""
        meta = item.meta
        known = self.get(meta.namespace, meta.name)
        self._doubted.discard((meta.namespace, meta.name))
        if known is None or known.meta.resource_version == meta.resource_version:
            return
        if known is before or _is_later(meta.resource_version, known.meta.resource_version):
            self._ahead.add((meta.namespace, meta.name))
            self._set(item)

    def _is_ahead(self, meta: Meta, version: str) -> bool:
        if (meta.namespace, meta.name) not in self._ahead:
            return False
        return _is_later(self._spaces[meta.namespace][meta.name].meta.resource_version, version)

    def _set(self, item: Object) -> None:
        meta = item.meta
        space = self._spaces.setdefault(meta.namespace, {})
        old = space.get(meta.name)
        if old and old.meta.uid != meta.uid:
            self._tell(old, None)
            old = None
        if old is None or old.meta.resource_version != meta.resource_version:
            space[meta.name] = item = _followed(old, item)
            self._tell(old, item)

    def _tell(self, old: Object | None, new: Object | None) -> None:
        for listener in self.listeners:
            listener(old, new)


def _followed(old: Object | None, new: Object) -> Object:
    if old is not new and isinstance(old, Pod) and isinstance(new, Pod):
        return follow(old, new)
    return new
