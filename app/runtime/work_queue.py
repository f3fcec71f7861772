"""The work queue. It holds keys, not events, and gives each key to one worker at a time."""

import heapq
import math
import random
from dataclasses import dataclass
from enum import IntEnum

import anyio

from stoker.app.runtime.cache import Key
from stoker.app.runtime.ports import Clock
from stoker.app.runtime.round_robin import RoundRobin
from stoker.core.effects.backoff import backoff

COALESCE = 1.0
"""Seconds between passes for changes that come in crowds."""
GATHER = 0.5
"""The longest that a free worker waits for others before it takes from a backlog."""


class Lane(IntEnum):
    """Lower lanes are served first, and only the first may use more than half the workers."""

    FRESH = 0
    SURVEY = 1
    """Looking over every subject at start-up. Most need nothing, so this goes quickly."""
    BACKLOG = 2


@dataclass(slots=True)
class _Entry:
    lane: Lane = Lane.FRESH
    ready_since: float | None = None
    due: float = math.inf
    running: Lane | None = None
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
        self._lanes = tuple(RoundRobin() for _ in Lane)
        self._running = [0 for _ in Lane]
        self._timers: list[tuple[float, Key]] = []
        self._gathering_until = -math.inf
        self._stirred: anyio.Event | None = None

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
            if entry.running is None:
                self._schedule(key, entry, now)

    def add_coalesced(self, key: Key, lane: Lane) -> None:
        """Ask for a pass: at once after a calm second, and otherwise when that second is over."""
        entry = self._entries.get(key) or self._entries.setdefault(key, _Entry())
        entry.crowded = True
        self.add(key, lane, max(entry.calm_until - self._clock.monotonic(), 0))

    async def take(self) -> tuple[Key, Lane, float]:
        """The next key once a worker is free, and how long it waited. Call `done` for it."""
        while True:
            now = self._clock.monotonic()
            self._ring_timers(now)
            lane = self._lane_to_serve(now)
            if lane is not None:
                return self._start(lane, now)
            self._stirred = anyio.Event()
            await self._clock.sleep(self._next_alarm(now) - now, unless=self._stirred)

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

    def done(self, key: Key, exists: bool = True) -> None:
        """The key's pass is over. Nothing is remembered about a subject that does not exist."""
        entry = self._entries[key]
        if entry.running is not None:
            self._running[entry.running] -= 1
        entry.running = None
        if entry.due < math.inf:
            self._schedule(key, entry, self._clock.monotonic())
        elif not exists:
            del self._entries[key]
        self._stir()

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
        return entry is not None and entry.due == due and entry.running is None

    def _ring_timers(self, now: float) -> None:
        while self._timers and self._timers[0][0] <= now:
            due, key = heapq.heappop(self._timers)
            if self._is_set(due, key):
                self._make_ready(key, self._entries[key], now)

    def _make_ready(self, key: Key, entry: _Entry, now: float) -> None:
        entry.ready_since, entry.due = now, math.inf
        self._lanes[entry.lane].add(key)

    def _lane_to_serve(self, now: float) -> Lane | None:
        lane = next((lane for lane in Lane if self._lanes[lane]), None)
        if lane is None or sum(self._running) >= self._workers:
            return None
        return lane if lane is Lane.FRESH or self._admits_unhurried(now) else None

    def _admits_unhurried(self, now: float) -> bool:
        """A backlog starts in groups, since the same code run back to back takes less CPU."""
        room = self._workers // 2 - sum(self._running) + self._running[Lane.FRESH]
        if not room:
            self._gathering_until = math.inf
        else:
            patience = 0 if room >= self._workers // 4 else GATHER
            self._gathering_until = min(self._gathering_until, now + patience)
        return now >= self._gathering_until

    def _next_alarm(self, now: float) -> float:
        timer = self._timers[0][0] if self._timers else math.inf
        return min(timer, self._gathering_until) if self._gathering_until > now else timer

    def _start(self, lane: Lane, now: float) -> tuple[Key, Lane, float]:
        key = self._lanes[lane].pop()
        entry = self._entries[key]
        waited = 0 if entry.ready_since is None else now - entry.ready_since
        entry.ready_since, entry.running = None, lane
        if entry.crowded:
            entry.crowded, entry.calm_until = False, now + COALESCE
        self._running[lane] += 1
        return key, lane, waited

    def _stir(self) -> None:
        if self._stirred:
            self._stirred.set()
            self._stirred = None
