"""The work queue. As in client-go, it holds keys, and gives each key to one worker at a time.

The loop adds a key on a change or for a timer, takes it when a worker is free, and calls `done`
after the pass. However often a key is added meanwhile, it gets one more pass, at the earliest time
asked for. Three rules keep one kind of work from delaying another. Ready keys wait in lanes, and
the background lanes get only half the workers, so a burst of submissions leaves room for status
changes. Within a lane namespaces take turns, and none gets every worker. And changes to executors
are debounced, so that thousands of them cost one pass a second.
"""

import heapq
import math
import random
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain

import anyio

from stoker.app.runtime.ports import Clock
from stoker.app.runtime.round_robin import RoundRobin
from stoker.core.effects.timeouts import backoff
from stoker.core.subjects import Key

DEBOUNCE_INTERVAL = 1.0
"""Seconds between two passes for debounced changes."""
DEBOUNCE_DELAY = 0.5
"""Seconds that the first debounced change waits for more."""
BATCH_WAIT = 0.5
"""The longest that a free worker waits for others, to start a batch of background passes."""


class Lane(IntEnum):
    """A key's priority. Lower lanes are served first, and all but the first are background."""

    FRESH = 0
    """Changes and timers."""
    RESYNC = 1
    """Every subject, as at start-up. Most need nothing, so this goes quickly."""
    BACKLOG = 2
    """Applications that wait for their first submission."""
    SAMPLED = 3
    """Subjects with a new sample. These never stop coming, so they must hold up nothing else."""

    @property
    def label(self) -> str:
        """Its name in the metrics."""
        return ("fresh", "survey", "backlog", "sampled")[self]


@dataclass(slots=True)
class _KeyState:
    lane: Lane = Lane.FRESH
    ready_since: float | None = None
    due: float = math.inf
    sampled_at: float = 0
    running: bool = False
    worker: Lane | None = None
    """The lane that its pass's worker is counted in. A pass that hangs has given its worker up."""
    failures: int = 0
    not_before: float = -math.inf
    """The API server's Retry-After, which not even a fresh change overrides."""
    debounced: bool = False
    debounce_until: float = -math.inf


class WorkQueue:
    """Keys that are ready, running or waiting for a timer. The earliest wake-up wins."""

    def __init__(self, clock: Clock, workers: int, longest_backoff: float) -> None:
        self._clock = clock
        # With one worker, a submission could hold up every status.
        self._workers = max(workers, 2)
        self._longest_backoff = longest_backoff
        self._entries: dict[Key, _KeyState] = {}
        self._lanes = {lane: RoundRobin() for lane in Lane}
        self._busy: Counter[str] = Counter()
        """Busy workers, by namespace."""
        self._background: Counter[str] = Counter()
        """Those of them that work for a background lane."""
        self._timers: list[tuple[float, Key]] = []
        self._batch_at = -math.inf
        self._notified: anyio.Event | None = None
        self._wake_at = math.inf
        """When `take` will look again, unless it is notified."""

    def depth(self, lane: Lane) -> int:
        """How many keys wait in the lane for a worker."""
        return len(self._lanes[lane])

    def add(self, key: Key, lane: Lane, after: float = 0) -> None:
        """Ask for a pass in `after` seconds at the latest."""
        entry = self._entry(key)
        now = self._clock.monotonic()
        if entry.ready_since is not None:
            if lane < entry.lane:
                self._lanes[entry.lane].discard(key)
                self._lanes[lane].add(key)
                entry.lane = lane
                self._notify()
            return
        due = max(now + after, entry.not_before)
        if due < entry.due:
            entry.lane, entry.due = lane, due
            if not entry.running:
                self._schedule(key, entry, now)

    def add_debounced(self, key: Key, lane: Lane) -> None:
        """Ask for a pass that can wait for more changes, and comes at most once a second."""
        entry = self._entry(key)
        entry.debounced = True
        self.add(key, lane, max(entry.debounce_until - self._clock.monotonic(), DEBOUNCE_DELAY))

    def add_sampled(self, key: Key) -> None:
        """Ask for a pass once nothing else waits. The key keeps its timer until then.

        A key that is ready, running or backing off is left as it is. The next sample asks again.
        """
        entry = self._entry(key)
        if entry.ready_since is None and not (entry.running or entry.failures):
            entry.sampled_at = self._clock.monotonic()
            self._lanes[Lane.SAMPLED].add(key)
            self._notify_if_due()

    async def take(self) -> tuple[Key, Lane, float]:
        """The next key once a worker is free, and how long it waited. Call `done` for it."""
        while True:
            now = self._clock.monotonic()
            self._fire_timers(now)
            if turn := self._next_turn(now):
                return self._start(*turn, now)
            self._notified, self._wake_at = anyio.Event(), self._next_wake(now)
            await self._clock.sleep(self._wake_at - now, unless=self._notified)

    def back_off(self, key: Key, lane: Lane, first: float, retry_after: float = 0) -> None:
        """The key's pass failed. Try again later, and later still each time."""
        entry = self._entries[key]
        entry.failures += 1
        entry.not_before = self._clock.monotonic() + retry_after
        entry.due = max(entry.due, entry.not_before)
        self.add(key, lane, backoff(entry.failures, first, self._longest_backoff, random.random()))

    def forget(self, key: Key) -> None:
        """The key's pass went well, so its next failure counts as its first."""
        self._entries[key].failures = 0

    def free_worker(self, key: Key) -> None:
        """The key's pass, which may go on, no longer counts against the workers."""
        entry = self._entries[key]
        if entry.worker is not None:
            self._count(key.namespace, entry.worker, -1)
            entry.worker = None
            self._notify_if_due()

    def done(self, key: Key, exists: bool = True) -> None:
        """The key's pass is over. Nothing is remembered about a subject that does not exist."""
        self.free_worker(key)
        entry = self._entries[key]
        entry.running = False
        if entry.due < math.inf:
            self._schedule(key, entry, self._clock.monotonic())
        elif not exists:
            del self._entries[key]

    def _entry(self, key: Key) -> _KeyState:
        return self._entries.get(key) or self._entries.setdefault(key, _KeyState())

    def _schedule(self, key: Key, entry: _KeyState, now: float) -> None:
        if entry.due <= now:
            self._make_ready(key, entry, now)
        else:
            heapq.heappush(self._timers, (entry.due, key))
            if len(self._timers) > 2 * len(self._entries) + 64:
                # A timer that an earlier one replaced stays in the heap. Drop those now and then.
                self._timers = sorted({each for each in self._timers if self._is_set(*each)})
        self._notify()

    def _is_set(self, due: float, key: Key) -> bool:
        entry = self._entries.get(key)
        return entry is not None and entry.due == due and not entry.running

    def _fire_timers(self, now: float) -> None:
        while self._timers and self._timers[0][0] <= now:
            due, key = heapq.heappop(self._timers)
            if self._is_set(due, key):
                self._make_ready(key, self._entries[key], now)

    def _make_ready(self, key: Key, entry: _KeyState, now: float) -> None:
        entry.ready_since, entry.due = now, math.inf
        self._lanes[Lane.SAMPLED].discard(key)
        self._lanes[entry.lane].add(key)

    def _next_turn(self, now: float) -> tuple[Lane, str] | None:
        free = self._workers - self._busy.total()
        for lane, queue in self._lanes.items():
            if not queue:
                continue
            # A namespace gets at most three quarters of the workers that others are not using.
            waiting = (n for n in queue.namespaces() if self._busy[n] < 3 * free)
            namespace = next(waiting, None) if free else None
            if namespace is None:
                continue
            if lane is Lane.FRESH or self._admits_background(now):
                return lane, namespace
            # A namespace with no background pass running may start one beyond the half.
            if self._background.total() < self._workers * 3 // 4:
                for each in chain([namespace], waiting):
                    if each not in self._background:
                        return lane, each
        return None

    def _admits_background(self, now: float) -> bool:
        """Background passes get half the workers. They start in batches, to save CPU."""
        room = max(self._workers // 2 - self._background.total(), 0)
        if not room:
            self._batch_at = math.inf
        else:
            wait = 0 if room >= self._workers // 4 else BATCH_WAIT
            self._batch_at = min(self._batch_at, now + wait)
        return now >= self._batch_at

    def _next_wake(self, now: float) -> float:
        timer = self._timers[0][0] if self._timers else math.inf
        return min(timer, self._batch_at) if self._batch_at > now else timer

    def _start(self, lane: Lane, namespace: str, now: float) -> tuple[Key, Lane, float]:
        key = self._lanes[lane].pop(namespace)
        entry = self._entries[key]
        waited = now - (entry.sampled_at if entry.ready_since is None else entry.ready_since)
        entry.ready_since, entry.due, entry.running, entry.worker = None, math.inf, True, lane
        if entry.debounced:
            entry.debounced, entry.debounce_until = False, now + DEBOUNCE_INTERVAL
        self._count(namespace, lane, 1)
        return key, lane, waited

    def _count(self, namespace: str, lane: Lane, change: int) -> None:
        for counts in (self._busy,) if lane is Lane.FRESH else (self._busy, self._background):
            counts[namespace] += change
            if not counts[namespace]:
                del counts[namespace]

    def _notify_if_due(self) -> None:
        """Wake `take` only if it has work. In a burst, most free workers wait for a batch."""
        now = self._clock.monotonic()
        if self._next_turn(now) or self._next_wake(now) < self._wake_at:
            self._notify()

    def _notify(self) -> None:
        if self._notified:
            self._notified.set()
            self._notified = None
