"""The real clock."""

import math
import time
from datetime import UTC, datetime

import anyio


class SystemClock:
    """Wall time for decisions, and monotonic time for everything that waits."""

    def now(self) -> datetime:
        """The time of day, in UTC."""
        return datetime.now(UTC)

    monotonic = staticmethod(time.monotonic)
    """Seconds since some moment. It goes on while the process is frozen."""

    async def sleep(self, seconds: float, unless: anyio.Event | None = None) -> None:
        """Return after that long, or as soon as the event is set."""
        if unless is None:
            await anyio.sleep(seconds)
        elif seconds == math.inf:
            await unless.wait()
        else:
            with anyio.move_on_after(seconds):
                await unless.wait()
