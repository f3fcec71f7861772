"""A burst of applications, worked off by several contenders that take turns on the cores.

A shared machine's speed drifts by a third within a minute, which is more than the contenders
differ. So each has its own API server and runs only during its turns, and only those are timed.
Its servers are paused with it, or they would finish its calls in the next contender's time.
"""

import asyncio
import signal
import time
from contextlib import AsyncExitStack, suppress
from statistics import median

from stoker.core.kube.kinds import APPLICATION, EVENT
from tools.bench.arena import arena, cpu_seconds, each, megabytes, names
from tools.bench.submission import latencies

_PAUSE_SECONDS = 2
"""The other contenders' turns together. After 3 s, Stoker gives up on calls that were under way."""
_PROBES_PER_TURN = 5


class _Contender:
    def __init__(self, site, command, count):
        self.site, self.process = site, site.start(command)
        self.servers = [site.cluster.children[name] for name in ("etcd", "kube-apiserver")]
        self.jobs = set(names("burst", count))
        self.latencies, self.timeline, self.elapsed = [], [(0, 0)], 0
        self.figures = None

    async def load(self):
        self.submitted = await self.site.times(APPLICATION, b'"state":"SUBMITTED"')
        self.announced = await self.site.times(EVENT, b"SparkApplicationSubmitted")
        self.process.signal(signal.SIGSTOP)
        await each(sorted(self.jobs), self.site.create)
        self.used = self._cpu()

    def is_done(self):
        # The events count too, or putting them off would pass for speed.
        return self.jobs <= self.announced.keys() and self.jobs <= self.submitted.keys()

    async def take_turn(self, seconds):
        started = time.monotonic()
        self._signal(signal.SIGCONT)
        with suppress(TimeoutError):
            await self.site.until(self.is_done, timeout=seconds)
        self._signal(signal.SIGSTOP)
        self.elapsed += time.monotonic() - started
        self.timeline.append((round(self.elapsed, 2), len(self.jobs & self.submitted.keys())))
        if self.is_done():
            self.figures = self._figures()

    def _signal(self, number):
        for process in (*self.servers, self.process):
            process.signal(number)

    def _cpu(self):
        servers = sum(map(cpu_seconds, self.servers))
        return {"cpu_ms": cpu_seconds(self.process), "server_cpu_ms": servers}

    def _figures(self):
        count = len(self.jobs)
        return {key: (now - self.used[key]) / count * 1000 for key, now in self._cpu().items()} | {
            "per_second": count / self.elapsed,
            "latency_ms": median(self.latencies) * 1000,
            "peak_mb": megabytes(self.process),
            "failed_calls": self.process.output().count("a call failed"),
            "timeline": self.timeline,
        }


async def burst(commands, count):
    """Each command's figures. Its applications are created while it is paused."""
    async with AsyncExitStack() as stack:
        contenders = [
            _Contender(await stack.enter_async_context(arena()), command, count)
            for command in commands
        ]
        for one in contenders:
            await one.site.submit_all(names("warm", max(count // 20, 2)))
        probes = names("one", max(count // 20, _PROBES_PER_TURN))
        for first in range(0, len(probes), _PROBES_PER_TURN):
            for one in contenders:
                one.latencies += await latencies(one.site, probes[first:][:_PROBES_PER_TURN])
        for one in contenders:
            await one.load()
        # A minute for each application is ten times what one that starts a JVM needs.
        async with asyncio.timeout(60 * count):
            while waiting := [one for one in contenders if not one.figures]:
                for one in waiting:
                    await one.take_turn(_PAUSE_SECONDS / max(len(contenders) - 1, 1))
        return [one.figures for one in contenders]
