"""`--max-submissions-per-minute`: drivers start evenly spaced, and no worker waits for one."""

import math
from collections.abc import Callable

import anyio

from stoker.app.runtime.cache import Key
from stoker.app.runtime.ports import Clock
from stoker.app.runtime.round_robin import RoundRobin
from stoker.app.runtime.token_bucket import TokenBucket


class SubmissionLimiter:
    """Keys that were turned away wait here, and are called back one by one with a ticket."""

    def __init__(self, clock: Clock, per_minute: float) -> None:
        self.waiting = RoundRobin()
        self._clock = clock
        self._bucket = TokenBucket(per_minute / 60, 1) if per_minute else None
        self._called: Key | None = None
        self._stirred = anyio.Event()

    def admit(self, key: Key) -> bool:
        """Whether the key may start a run now. If not, it will be called back."""
        if self._bucket is None:
            return True
        now = self._clock.monotonic()
        if key == self._called or not (self._called or self.waiting or self._bucket.delay(now)):
            self._bucket.reserve(now)
            self.leave(key)
            return True
        self.waiting.add(key)
        self._stirred.set()
        return False

    def leave(self, key: Key) -> None:
        """The key has no run to start any more. A ticket that it did not use goes to the next."""
        self.waiting.discard(key)
        if key == self._called:
            self._called = None
            self._stirred.set()

    async def run(self, call_back: Callable[[Key], None]) -> None:
        """Call back each waiting key when its turn comes, until cancelled."""
        while self._bucket:
            pause = math.inf
            if self.waiting and self._called is None:
                pause = self._bucket.delay(self._clock.monotonic())
                if not pause:
                    self._called = self.waiting.pop()
                    call_back(self._called)
                    continue
            self._stirred = anyio.Event()
            await self._clock.sleep(pause, unless=self._stirred)
