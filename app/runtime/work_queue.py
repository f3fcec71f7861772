"""The work queue. It holds keys, not events, and gives each key to one worker at a time."""

import heapq
import math
import random
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain

import anyio

from stoker.app.runtime.cache import Key
from stoker.app.runtime.ports import Clock
from stoker.app.runtime.round_robin import RoundRobin
from stoker.core.effects.backoff import backoff

COALESCE = 1.0
"""Seconds between passes for changes that come in crowds."""
_CROWD_FOLLOWS = 0.5
"""Seconds in which the rest of a crowd may follow its first change."""
GATHER = 0.5
"""The longest that a free worker waits for others before it takes from a backlog."""


class Lane(IntEnum):
    """Lower lanes are served first, and a backlog fills no more than half the workers."""

    FRESH = 0
    SURVEY = 1
    """Looking over every subject at start-up. Most need nothing, so this goes quickly."""
    BACKLOG = 2


@dataclass(slots=True)
class _Entry:
    lane: Lane = Lane.FRESH
    ready_since: float | None = None
    due: float = math.inf
    running: bool = False
    worker: Lane | None = None
    """The lane that its pass's worker is counted in. A pass that hangs has given its worker up."""
    failures: int = 0
    not_before: float = -math.inf
    """The API server's Retry-After, which not even a fresh change overrides."""
    crowded: bool = False
    calm_until: float = -math.inf


class WorkQueue:
    """Keys that are ready, running or waiting for a timer. The earliest wake-up wins."""

    def __init__(self, clock: Clock, workers: int, longest_backoff: float) -> None:
        self._clock = clock
        # With one worker, a submission could hold up every status.
        self._workers = max(workers, 2)
        self._longest_backoff = longest_backoff
        self._entries: dict[Key, _Entry] = {}
        self._lanes = {lane: RoundRobin() for lane in Lane}
        self._busy: Counter[str] = Counter()
        """Workers, by namespace."""
        self._unhurried: Counter[str] = Counter()
        """Those of them that are not in the first lane."""
        self._timers: list[tuple[float, Key]] = []
        self._gathering_until = -math.inf
        self._stirred: anyio.Event | None = None
        self._alarm = math.inf
        """When `take` will look again, unless it is stirred."""

    def depth(self, lane: Lane) -> int:
        """How many keys wait in the lane for a worker."""
        return len(self._lanes[lane])

    def add(self, key: Key, lane: Lane, after: float = 0) -> None:
        """Ask for a pass in `after` seconds at the latest."""
        entry = self._entries.get(key) or self._entries.setdefault(key, _Entry())
        now = self._clock.monotonic()
        if entry.ready_since is not None:
            if lane < entry.lane:
                self._lanes[entry.lane].discard(key)
                self._lanes[lane].add(key)
                entry.lane = lane
                self._stir()
            return
        due = max(now + after, entry.not_before)
        if due < entry.due:
            entry.lane, entry.due = lane, due
            if not entry.running:
                self._schedule(key, entry, now)

    def add_coalesced(self, key: Key, lane: Lane) -> None:
        """Ask for a pass: soon after a calm second, and otherwise when that second is over."""
        entry = self._entries.get(key) or self._entries.setdefault(key, _Entry())
        entry.crowded = True
        self.add(key, lane, max(entry.calm_until - self._clock.monotonic(), _CROWD_FOLLOWS))

    async def take(self) -> tuple[Key, Lane, float]:
        """The next key once a worker is free, and how long it waited. Call `done` for it."""
        while True:
            now = self._clock.monotonic()
            self._ring_timers(now)
            if turn := self._next_turn(now):
                return self._start(*turn, now)
            self._stirred, self._alarm = anyio.Event(), self._next_alarm(now)
            await self._clock.sleep(self._alarm - now, unless=self._stirred)

    def back_off(self, key: Key, lane: Lane, first: float, retry_after: float = 0) -> None:
        """The key's pass failed. Try again later, and later still each time."""
        entry = self._entries[key]
        entry.failures += 1
        entry.not_before = self._clock.monotonic() + retry_after
        entry.due = max(entry.due, entry.not_before)
        self.add(key, lane, backoff(entry.failures, first, self._longest_backoff, random.random()))

    def succeeded(self, key: Key) -> None:
        """The key's pass went well, so its next failure counts as its first."""
        self._entries[key].failures = 0

    def free_worker(self, key: Key) -> None:
        """The key's pass, which may go on, no longer counts against the workers."""
        entry = self._entries[key]
        if entry.worker is not None:
            self._count(key.namespace, entry.worker, -1)
            entry.worker = None
            self._stir_if_due()

    def done(self, key: Key, exists: bool = True) -> None:
        """The key's pass is over. Nothing is remembered about a subject that does not exist."""
        self.free_worker(key)
        entry = self._entries[key]
        entry.running = False
        if entry.due < math.inf:
            self._schedule(key, entry, self._clock.monotonic())
        elif not exists:
            del self._entries[key]

    def _schedule(self, key: Key, entry: _Entry, now: float) -> None:
        if entry.due <= now:
            self._make_ready(key, entry, now)
        else:
            heapq.heappush(self._timers, (entry.due, key))
            if len(self._timers) > 2 * len(self._entries) + 64:
                # A timer that was overtaken stays in the heap; do not let those pile up.
                self._timers = sorted({each for each in self._timers if self._is_set(*each)})
        self._stir()

    def _is_set(self, due: float, key: Key) -> bool:
        entry = self._entries.get(key)
        return entry is not None and entry.due == due and not entry.running

    def _ring_timers(self, now: float) -> None:
        while self._timers and self._timers[0][0] <= now:
            due, key = heapq.heappop(self._timers)
            if self._is_set(due, key):
                self._make_ready(key, self._entries[key], now)

    def _make_ready(self, key: Key, entry: _Entry, now: float) -> None:
        entry.ready_since, entry.due = now, math.inf
        self._lanes[entry.lane].add(key)

    def _next_turn(self, now: float) -> tuple[Lane, str] | None:
        free = self._workers - self._busy.total()
        for lane, line in self._lanes.items():
            if not line:
                continue
            # A namespace stops at three quarters of the workers that the others leave it.
            waiting = (n for n in line.namespaces() if self._busy[n] < 3 * free)
            namespace = next(waiting, None) if free else None
            if namespace is None:
                continue
            if lane is Lane.FRESH or self._admits_unhurried(now):
                return lane, namespace
            # One that has no part in that half need not wait for those that fill it.
            if self._unhurried.total() < self._workers * 3 // 4:
                for each in chain([namespace], waiting):
                    if each not in self._unhurried:
                        return lane, each
        return None

    def _admits_unhurried(self, now: float) -> bool:
        """A backlog starts in groups, since the same code run back to back takes less CPU."""
        room = max(self._workers // 2 - self._unhurried.total(), 0)
        if not room:
            self._gathering_until = math.inf
        else:
            patience = 0 if room >= self._workers // 4 else GATHER
            self._gathering_until = min(self._gathering_until, now + patience)
        return now >= self._gathering_until

    def _next_alarm(self, now: float) -> float:
        timer = self._timers[0][0] if self._timers else math.inf
        return min(timer, self._gathering_until) if self._gathering_until > now else timer

    def _start(self, lane: Lane, namespace: str, now: float) -> tuple[Key, Lane, float]:
        key = self._lanes[lane].pop(namespace)
        entry = self._entries[key]
        waited = 0 if entry.ready_since is None else now - entry.ready_since
        entry.ready_since, entry.running, entry.worker = None, True, lane
        if entry.crowded:
            entry.crowded, entry.calm_until = False, now + COALESCE
        self._count(namespace, lane, 1)
        return key, lane, waited

    def _count(self, namespace: str, lane: Lane, change: int) -> None:
        for counts in (self._busy,) if lane is Lane.FRESH else (self._busy, self._unhurried):
            counts[namespace] += change
            if not counts[namespace]:
                del counts[namespace]

    def _stir_if_due(self) -> None:
        """Most workers that come free in a burst only join those that gather for its next group."""
        now = self._clock.monotonic()
        if self._next_turn(now) or self._next_alarm(now) < self._alarm:
            self._stir()

    def _stir(self) -> None:
        if self._stirred:
            self._stirred.set()
            self._stirred = None
