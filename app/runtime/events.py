"""Kubernetes events: best effort, bounded, and never in the way of a decision."""

import random
from collections import OrderedDict
from datetime import datetime

import anyio
import structlog

from stoker.app.runtime.ports import Clock, Meter, Steps
from stoker.core.effects.backoff import backoff
from stoker.core.effects.steps import RecordEvent
from stoker.core.kube.kinds import Kind
from stoker.core.kube.objects import Meta

WINDOW = 300.0
"""For this long, an object's event is not repeated."""
PER_REASON = 25
"""Events of one reason for one object in a window. Executor churn must not crowd out the rest."""
BUFFER = 4096
_REMEMBERED = 16384
_SENDERS = 4
_ATTEMPTS = 3

log = structlog.get_logger()


class Events:
    """Takes events at once, and sends them in the background."""

    def __init__(self, cluster: Steps, clock: Clock, meter: Meter) -> None:
        self._cluster = cluster
        self._clock = clock
        self._meter = meter
        self._recent: OrderedDict[tuple[str, str], tuple[float, tuple[int, ...]]] = OrderedDict()
        self._send, self._receive = anyio.create_memory_object_stream[
            tuple[Kind, Meta, RecordEvent, datetime]
        ](BUFFER)

    def record(self, kind: Kind, subject: Meta, event: RecordEvent) -> None:
        """Queue the event, unless it is a repeat or there are too many."""
        now = self._clock.monotonic()
        while self._recent and (
            len(self._recent) >= _REMEMBERED or next(iter(self._recent.values()))[0] < now - WINDOW
        ):
            self._recent.popitem(last=False)
        topic = subject.uid, event.reason
        since, said = self._recent.get(topic, (now, ()))
        if hash(event) in said:
            return
        if len(said) >= PER_REASON:
            self._meter.dropped_event()
            return
        try:
            self._send.send_nowait((kind, subject, event, self._clock.now()))
        except anyio.WouldBlock:
            self._meter.dropped_event()
        else:
            self._recent[topic] = since, (*said, hash(event))

    def close(self) -> None:
        """Take no more events, so that `run` ends once it has sent those it has."""
        self._send.close()

    async def run(self) -> None:
        """Send events until closed."""
        with self._receive:
            async with anyio.create_task_group() as senders:
                for _ in range(_SENDERS):
                    senders.start_soon(self._send_all)

    async def _send_all(self) -> None:
        async for kind, subject, event, at in self._receive:
            for attempt in range(1, _ATTEMPTS + 1):
                response = await self._cluster.record(kind, subject, event, at)
                # Any other failure may have stored the event, or would happen again.
                if response.code not in (429, 503) or attempt == _ATTEMPTS:
                    break
                await self._clock.sleep(
                    max(backoff(attempt, 0.2, 5, random.random()), response.retry_after)
                )
            if not response.ok:
                self._meter.dropped_event()
                log.debug("dropped an event", reason=event.reason, code=response.code)
