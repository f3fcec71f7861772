"""The interfaces through which the runtime reaches the clock, the API server and the metrics.

The runtime imports no adapter. `app/operator.py` passes in the real ones, and tests pass in stubs
and a virtual clock.
"""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Protocol

import anyio

from stoker.app.runtime.store import InformerStore
from stoker.core.api.sampled import NoAnswer, Target
from stoker.core.application.sampling.requests import Get
from stoker.core.effects.http import Call, Response
from stoker.core.effects.steps import RecordEvent
from stoker.core.kube.kinds import Json, Kind
from stoker.core.kube.leases import Claim, Lease
from stoker.core.kube.objects import Meta


class Clock(Protocol):
    def now(self) -> datetime:
        """The time of day, for decisions."""

    def monotonic(self) -> float:
        """Seconds since some moment, for timers."""

    async def sleep(self, seconds: float, unless: anyio.Event | None = None) -> None:
        """Return after that long, or as soon as the event is set."""


class Steps(Protocol):
    async def turn(self) -> None:
        """Wait until the rate limit allows one more call."""

    def perform(self, kind: Kind, subject: Meta, step: Call) -> Awaitable[Response]:
        """Make the step's call on behalf of a subject."""

    async def record(self, kind: Kind, subject: Meta, event: RecordEvent, at: datetime) -> Response:
        """Create an event about a subject."""


class Leases(Protocol):
    """The lock of an election. None stands for a call that failed or lost a race."""

    async def read(self) -> Lease | None:
        """The Lease as it is now."""

    async def write(self, old: Lease, claim: Claim) -> Lease | None:
        """Store the claim, unless the Lease has changed since `old`."""


class Records(Protocol):
    """Each namespace's SparkRecord."""

    async def read(self, namespace: str) -> Response:
        """The record as it is now."""

    async def write(self, namespace: str, body: Json, exists: bool) -> Response:
        """Create the record, or replace it unless it has changed since the body's version."""

    async def unfinished_in(self, namespace: str) -> list[str] | Response:
        """The namespaces whose record is open or has live runs, of this one or with "" of all."""


class Drivers(Protocol):
    async def get(self, target: Target, get: Get) -> bytes | NoAnswer:
        """The body of one reply of a driver's REST API."""


class Watch(Protocol):
    """Keeps a store current with one collection in one namespace, or in all."""

    listed: bool
    """The store has had a whole list, and has been kept up with since."""
    trouble: Response | None
    """Why it is not listed, if that is more than a passing failure."""
    on_change: Callable[[], None]
    """Called when either of those may have changed."""

    async def run(self) -> None:
        """List and follow the collection until cancelled."""

    def relist(self) -> None:
        """Start over, so that `listed` waits for a list that begins after this call."""


Watches = Callable[[Kind, str, str, InformerStore], Watch]
"""Builds a watch, not yet running, from a kind, a namespace ("" is all), a selector and a store."""


class LoopMetrics(Protocol):
    def queued(self, lane: str, seconds: float) -> None:
        """A key waited this long for a worker."""

    def passed(self, kind: str, result: str, seconds: float) -> None:
        """A pass ended."""

    def wrote(self, old: object, new: object, now: datetime) -> None:
        """A pass changed its subject."""

    def dropped_event(self) -> None:
        """An event was given up on."""
