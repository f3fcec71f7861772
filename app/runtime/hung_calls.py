"""Backs off a namespace in which one sort of call hangs, as behind an admission webhook."""

from typing import NamedTuple

from msgspec import json

from stoker.core.effects.http import Response

HUNG = 3.0
"""Seconds after which a call counts as hung."""
PROBES = 2
"""The calls of a sort that may be under way while that sort hangs."""


class Sort(NamedTuple):
    """Calls that hang together: those of one step, such as "Create Pod", in one namespace."""

    namespace: str
    step: str


class HungCalls:
    """A circuit breaker for each sort. It opens when a call hangs, and closes on a good answer."""

    def __init__(self) -> None:
        self._under_way: dict[Sort, int] = {}
        self._open: dict[Sort, str] = {}
        """Each with what the API server last said of it."""

    def begin(self, sort: Sort) -> Response | None:
        """None if the call may be made, and then `end` must follow. Otherwise its response."""
        under_way = self._under_way.get(sort, 0)
        if sort in self._open and under_way >= PROBES:
            message = f"not sent, as such calls hang in this namespace{self._open[sort]}"
            return Response(0, json.encode({"message": message}))
        self._under_way[sort] = under_way + 1
        return None

    def hangs(self, sort: Sort) -> None:
        """A call that is under way has had no answer for too long."""
        self._open.setdefault(sort, "")

    def end(self, sort: Sort, response: Response, seconds: float, limit: float = HUNG) -> None:
        """The call is over. If it failed after `limit` seconds, it hung."""
        if others := self._under_way.pop(sort) - 1:
            self._under_way[sort] = others
        if seconds < limit or response.ok:
            self._open.pop(sort, None)
        else:
            self._open[sort] = f": {response.message}"
