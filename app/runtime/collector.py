"""Samples each running driver's REST API while this replica leads.

After each pass, the reconciler says which pod to sample for that subject. Each driver has a task of
its own and no pass waits for one, so a driver that hangs delays nothing else. The core says what to
fetch and when, and reads the replies. A pass then finds the result in `Observed.sampled`.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

import anyio
import structlog
from anyio.abc import TaskGroup

from stoker.app.runtime.ports import Clock, Drivers
from stoker.core.api.sampled import Sampled, Target
from stoker.core.application.sampling.requests import Reading, next_get, received, seconds_to_next
from stoker.core.application.sampling.samples import sampled_after
from stoker.core.application.sampling.storing import has_news
from stoker.core.subjects import Key

BATCH = 0.5
"""Seconds. Samples start together at each multiple of this, which saves CPU."""

log = structlog.get_logger()


@dataclass(slots=True)
class _Driver:
    target: Target
    sampled: Sampled | None = None
    """None until this leader has tried it."""
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)


class Collector:
    def __init__(self, drivers: Drivers, clock: Clock) -> None:
        self._drivers = drivers
        self._clock = clock
        self._followed: dict[Key, _Driver] = {}
        self._tasks: TaskGroup | None = None
        self._enqueue: Callable[[Key], None] = lambda key: None

    async def run(self, enqueue: Callable[[Key], None]) -> None:
        """Work until cancelled. `enqueue` asks for a pass over a subject that has a new sample."""
        self._enqueue = enqueue
        try:
            async with anyio.create_task_group() as self._tasks:
                await anyio.sleep_forever()
        finally:
            self._tasks = None

    def sampled(self, key: Key) -> Sampled | None:
        driver = self._followed.get(key)
        return driver.sampled if driver else None

    def follow(self, key: Key, target: Target | None) -> None:
        """Sample this pod for the subject from now on, or with None forget the subject."""
        driver = self._followed.get(key)
        if driver and target and driver.target.pod_uid == target.pod_uid:
            driver.target = target
            return
        if driver:
            self._followed.pop(key).scope.cancel()
        if target and target.ip and self._tasks:
            self._followed[key] = driver = _Driver(target)
            self._tasks.start_soon(self._watch, key, driver)

    async def _watch(self, key: Key, driver: _Driver) -> None:
        with driver.scope:
            while True:
                count, now = len(self._followed), self._clock.now()
                started, jitter = driver.target.started, random.random()
                wait = seconds_to_next(driver.sampled, started, count, now, jitter)
                await self._clock.sleep(wait + -(self._clock.monotonic() + wait) % BATCH)
                try:
                    await self._sample(key, driver)
                except Exception as error:
                    log.error("a sample failed; this is a bug", **key.log_fields(), exception=error)

    async def _sample(self, key: Key, driver: _Driver) -> None:
        earlier, reading = driver.sampled or driver.target.stored, Reading()
        while get := next_get(reading, earlier, self._clock.now()):
            if not driver.target.ip:
                return
            reading = received(reading, get, await self._drivers.get(driver.target, get))
        driver.sampled = sampled_after(earlier, driver.target.pod_uid, reading, self._clock.now())
        if has_news(driver.sampled):
            self._enqueue(key)
