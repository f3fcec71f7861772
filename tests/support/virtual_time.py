"""Runs a test of the runtime on a clock that jumps ahead whenever every task is asleep."""

from contextlib import asynccontextmanager
from functools import wraps

import anyio
from trio.testing import MockClock

from stoker.adapters.clock import SystemClock
from tests.support.builders import at


class VirtualClock(SystemClock):
    def now(self):
        return at(anyio.current_time())

    def monotonic(self):
        return anyio.current_time()


def in_virtual_time(test):
    """Makes an async test a plain one. Time starts at 0, and a test that waits for ever fails."""

    @wraps(test)
    def run(*arguments, **named):
        async def bounded():
            with anyio.fail_after(100_000):
                await test(*arguments, **named)

        anyio.run(
            bounded, backend="trio", backend_options={"clock": MockClock(autojump_threshold=0)}
        )

    return run


@asynccontextmanager
async def running(*tasks):
    """These run until the block ends. It gives their task group."""
    async with anyio.create_task_group() as group:
        for task in tasks:
            group.start_soon(task)
        yield group
        group.cancel_scope.cancel()
