"""Seconds from a leader's end until its standby has submitted something, with default timings."""

import asyncio
import signal
import time

from tools.bench.arena import STOKER, arena

COMMAND = (*STOKER, "--leader-election", "--leader-election-lock-namespace=default")


async def failover(rounds):
    async with arena() as site:
        leader = site.start(COMMAND, "replica-0")
        await site.submit_all(["first-0"])
        result = {"SIGTERM": [], "SIGKILL": []}
        for number, name in enumerate([*result] * rounds, 1):
            standby = site.start(COMMAND, f"replica-{number}")
            await site.until(lambda standby=standby: '"ready"' in standby.output())
            # Each round meets the standby at another point of its polling.
            await asyncio.sleep(1 + number * 0.37 % 2)
            ended = time.monotonic()
            leader.signal(getattr(signal, name))
            await site.until(lambda leader=leader: leader.exit_code() is not None)
            await site.submit_all([f"after-{number}"])
            result[name].append(time.monotonic() - ended)
            leader = standby
        return {f"{name.lower()}_s": max(times) for name, times in result.items()}
