"""The control loop: it turns changes and timers into keys, and runs a pass for each key.

The leader runs one loop for all kinds. The cache calls `changed`, which queues the key, and each
key that leaves the queue gets a `Reconciler`. The core then says when the next pass is due, and
whether a failure is shown. A change during a pass is held until its end, because it is often that
pass's own write. A pass whose call hangs gives its worker back, so it blocks no other subject.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import anyio
import structlog

from stoker.app.runtime.cache import Absent, Change
from stoker.app.runtime.namespaces import Scope
from stoker.app.runtime.reconciler import PassContext, Reconciler
from stoker.app.runtime.store import Unreadable
from stoker.app.runtime.task_pool import TaskPool
from stoker.app.runtime.work_queue import Lane, WorkQueue
from stoker.core.application.starting.pacing import may_debounce
from stoker.core.effects.pass_results import (
    FailedCall,
    FailureStreak,
    PassDone,
    PassError,
    PassHeld,
    PassResult,
    StreakUpdate,
    next_pass,
    result_label,
    streak_after_pass,
    streak_during_call,
)
from stoker.core.effects.steps import AtRest
from stoker.core.effects.timeouts import HUNG_AFTER
from stoker.core.kube.pods import Pod
from stoker.core.namespace.admission import Admission
from stoker.core.subjects import Key

log = structlog.get_logger()


class Loop:
    def __init__(self, deps: PassContext, queue: WorkQueue, scope: Scope) -> None:
        self._streaks: dict[Key, FailureStreak] = {}
        self._leaving: set[Key] = set()
        self._deps = deps
        self._queue = queue
        self._scope = scope
        self._passes: dict[Key, Reconciler] = {}
        self._taking = anyio.CancelScope()

    @property
    def failing(self) -> dict[Key, FailedCall]:
        """The subjects whose calls have failed for long enough to be shown."""
        return {key: streak.shown for key, streak in self._streaks.items() if streak.shown}

    def admissions(self) -> Iterator[tuple[str, Admission]]:
        return self._deps.queues.admissions()

    async def run(self) -> None:
        """Work until `finish` is called and the last pass has ended, or until cancelled."""
        deps, workers = self._deps, TaskPool(self._work)
        self.resync_all()
        async with anyio.create_task_group() as background:
            background.start_soon(deps.events.run)
            try:
                async with anyio.create_task_group() as passes:
                    passes.start_soon(workers.run)
                    with self._taking:
                        async with anyio.create_task_group() as callers:
                            callers.start_soon(
                                deps.limiter.run, partial(self._queue.add, lane=Lane.FRESH)
                            )
                            callers.start_soon(deps.queues.run)
                            callers.start_soon(deps.collector.run, self._queue.add_sampled)
                            callers.start_soon(self._check_calls)
                            while True:
                                key, lane, waited = await self._queue.take()
                                deps.metrics.queued(lane.label, waited)
                                workers.start(key)
                    workers.close()
            finally:
                deps.events.close()

    def finish(self) -> None:
        """Start no more passes."""
        self._taking.cancel()

    def resync_all(self) -> None:
        for kind in self._deps.cache.kinds:
            self.resync(self._deps.cache.keys(kind))

    def resync(self, keys: Iterable[Key]) -> None:
        """Queue these subjects, behind those that have just changed."""
        for key in keys:
            self._queue.add(key, max(self._lane(key), Lane.RESYNC))

    def leave(self, namespace: str) -> None:
        """Give each subject of a namespace that is no longer served a last pass."""
        self._deps.queues.leave(namespace)
        for kind in self._deps.cache.kinds:
            keys = list(self._deps.cache.keys(kind, namespace))
            self._leaving.update(keys)
            self.resync(keys)

    def changed(self, key: Key, change: Change) -> None:
        if running := self._passes.get(key):
            running.note(change)
        elif isinstance(change.item, Pod) and may_debounce(change.item):
            self._queue.add_debounced(key, self._lane(key))
        else:
            self._queue.add(key, self._lane(key))

    def depths(self) -> dict[str, int]:
        lanes = {lane.label: self._queue.depth(lane) for lane in Lane}
        return lanes | {"held": len(self._deps.limiter.waiting)}

    def stalled_for(self) -> float:
        """How long the slowest pass has gone without an answer. Every call has a timeout."""
        now = self._deps.clock.monotonic()
        return max((now - each.progressed_at for each in self._passes.values()), default=0)

    async def _check_calls(self) -> None:
        while True:
            await self._deps.clock.sleep(1)
            # A variable here would keep the last pass, and all its pods, after it has ended.
            for key in self._passes:
                self._check_call(key, self._passes[key])

    def _check_call(self, key: Key, this: Reconciler) -> None:
        if this.calling:
            (call, sent), now = this.calling, self._deps.clock.monotonic()
            if now - sent >= HUNG_AFTER:
                self._queue.free_worker(key)
                self._deps.hung.hangs(call)
            self._update_streak(
                key, streak_during_call(self._streaks.get(key), call.step, sent, now)
            )

    def _update_streak(self, key: Key, update: StreakUpdate) -> None:
        streak, event = update
        if streak:
            self._streaks[key] = streak
        else:
            self._streaks.pop(key, None)
        if event:
            self._passes[key].record(event)

    def _lane(self, key: Key) -> Lane:
        cache = self._deps.cache
        subject = cache.subject(key)
        if subject is None or isinstance(subject, Unreadable):
            return Lane.FRESH
        return Lane.BACKLOG if cache.kinds[key.kind].is_backlog(subject) else Lane.FRESH

    async def _work(self, key: Key) -> None:
        deps = self._deps
        synced = self._scope.is_synced(key)
        subject = deps.cache.subject(key) if self._scope.includes(key.namespace) else None
        if subject is None or not synced:
            deps.collector.follow(key, None)
        leaving = False
        if synced:
            leaving = key in self._leaving and subject is None
            self._leaving.discard(key)
        if subject is None and synced:
            deps.cache.forget(key, deps.cache.observed(key).pods)
            subject = deps.cache.absent(key, leaving)
        if subject is None or not synced:
            self._streaks.pop(key, None)
            deps.limiter.leave(key)
            self._queue.forget(key)
            self._queue.done(key, exists=False)
            return
        started, streak = deps.clock.monotonic(), self._streaks.get(key)
        self._passes[key] = this = Reconciler(deps, key, bool(streak and streak.shown))
        try:
            result = await this.run(subject)
        except Exception as error:
            log.error("a pass failed; this is a bug", **key.log_fields(), exception=error)
            result = PassError()
        ended = deps.clock.monotonic()
        self._update_streak(key, streak_after_pass(self._streaks.get(key), result, started, ended))
        del self._passes[key]
        if leaving and not isinstance(result, PassDone):
            self._leaving.add(key)
        self._requeue(key, result)
        if self._scope.includes(key.namespace):
            deps.queues.passed(key, result.wake if isinstance(result, PassDone) else AtRest())
        for change in this.unseen_changes():
            self.changed(key, change)
        self._queue.done(key, exists=not isinstance(subject, Absent))
        deps.metrics.passed(key.kind.kind, result_label(result), ended - started)

    def _requeue(self, key: Key, result: PassResult) -> None:
        if not isinstance(result, PassHeld):
            self._deps.limiter.leave(key)
        lane, plan = self._lane(key), next_pass(result)
        if plan.first_backoff:
            self._queue.back_off(key, lane, plan.first_backoff, plan.retry_after)
        else:
            self._queue.forget(key)
        self._queue.add(key, lane, plan.within)
