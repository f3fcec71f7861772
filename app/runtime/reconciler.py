"""Runs one pass over one subject: the I/O around the core's `Pass`.

The loop builds a `Reconciler` for each pass. It sends the requests that `Pass` asks for, records
the events, and returns how the pass ended. It marks the cached subject stale before each write,
and stores the response after. So if the response is lost, the next pass starts with a live read.
"""

from collections.abc import Callable
from dataclasses import dataclass

import structlog
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from stoker.app.runtime.cache import Absent, Cache, Change
from stoker.app.runtime.collector import Collector
from stoker.app.runtime.events import Events
from stoker.app.runtime.ports import Clock, LoopMetrics, Steps
from stoker.app.runtime.queues import Queues
from stoker.app.runtime.slow_calls import CallKey, HungCalls, LiveLists
from stoker.app.runtime.store import Unreadable
from stoker.app.runtime.submission_limiter import SubmissionLimiter
from stoker.core.api.record import Recording
from stoker.core.application.policy import Policy
from stoker.core.application.starting.pacing import SUBMISSION_HELD
from stoker.core.effects.http import Call, Response
from stoker.core.effects.observed import Observed, Refusal, failure_of
from stoker.core.effects.pass_results import (
    FailedCall,
    PassDone,
    PassHeld,
    PassInterrupted,
    PassRefused,
    PassResult,
    step_name,
)
from stoker.core.effects.passes import CHANGED, ENDLESS, KubeObject, Pass, starts_run
from stoker.core.effects.replies import PRUNED
from stoker.core.effects.steps import (
    AtRest,
    PatchSelf,
    Read,
    ReadAll,
    RecordEvent,
    Reread,
    WriteStatus,
)
from stoker.core.effects.timeouts import ended_hung
from stoker.core.kube.decoding import Document
from stoker.core.kube.objects import Meta
from stoker.core.kube.pods import UNREADABLE
from stoker.core.kube.problems import Invalid
from stoker.core.subjects import Key

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class PassContext:
    cache: Cache
    cluster: Steps
    clock: Clock
    metrics: LoopMetrics
    events: Events
    limiter: SubmissionLimiter
    hung: HungCalls
    lists: LiveLists
    flags: Callable[[], Policy]
    queues: Queues
    collector: Collector
    recording: Callable[[str], Recording | None]


class Reconciler:
    def __init__(self, deps: PassContext, key: Key, keeps_failing: bool) -> None:
        self.progressed_at = deps.clock.monotonic()
        self._keeps_failing = keeps_failing
        self.calling: tuple[CallKey, float] | None = None
        """The call that is in flight, and when it was sent."""
        self._interruption: PassInterrupted | None = None
        self._changes: dict[str, Change] = {}
        """The latest change of each object that a watch reported during the pass, by UID."""
        self._deps = deps
        self._key = key
        self._kind = deps.cache.kinds[key.kind]
        self._store = deps.cache.subjects(key.kind)
        self._observed = Observed()
        self._subjects: list[KubeObject] = []

    async def run(self, subject: KubeObject) -> PassResult:
        """Decide on the subject, which is the one in the cache."""
        self._subjects.append(subject)
        if isinstance(subject, Absent):
            now, observed = self._deps.clock.now(), self._deps.cache.observed(self._key)
            return await self._drive(Pass.begin(subject.decide, subject, now, observed))
        if self._store.is_stale(subject.meta) and (result := await self._reread()):
            return result
        subject = self._subjects[-1]
        if isinstance(subject, Unreadable):
            log.warning("cannot read the object", **self._key.log_fields())
            self.record(RecordEvent("Warning", UNREADABLE, str(subject.problem)))
            return PassDone(AtRest())
        deps, kind, flags = self._deps, self._kind, self._deps.flags()
        cached = replace(
            deps.cache.observed(self._key),
            keeps_failing=self._keeps_failing,
            rules=deps.cache.rules(self._key.namespace),
            recording=deps.recording(self._key.namespace),
            sampled=deps.collector.sampled(self._key),
            turn=deps.queues.turn(self._key),
        )
        self._observed = cached
        this = Pass.begin(
            lambda subject, observed, now: kind.decide(subject, observed, flags, now),
            subject,
            deps.clock.now(),
            cached,
            kind=kind.kind,
            decode=self._written,
            rereads=True,
        )
        result = await self._drive(this)
        if not isinstance(latest := self._subjects[-1], Unreadable):
            deps.collector.follow(self._key, kind.target(latest, self._observed, flags))
        if isinstance(result, PassDone):
            deps.cache.forget(self._key, cached.pods)
            if self._interruption:
                return replace(self._interruption, wake=result.wake)
        return result

    def note(self, change: Change) -> None:
        """A watch reported this change during the pass."""
        self._changes[change.item.meta.uid] = change

    def unseen_changes(self) -> list[Change]:
        """The changes that need another pass: all but those that this pass made or saw."""
        if not self._changes:
            return []
        known = self._observed
        objects: tuple[KubeObject, ...] = (*self._subjects, *known.pods, *known.resources)
        seen = {(each.meta.uid, each.meta.resource_version) for each in objects}
        return [
            change
            for change in self._changes.values()
            if change.deleted
            or (change.item.meta.uid, change.item.meta.resource_version) not in seen
        ]

    async def _drive(self, this: Pass[KubeObject]) -> PassResult:
        recorded, refused = 0, ""
        while True:
            for event in this.events[recorded:]:
                self.record(event)
            recorded, self._observed = len(this.events), this.observed
            if this.failure == ENDLESS:
                raise RuntimeError(ENDLESS.message)
            if isinstance(this.failure, Refusal):
                return self._refused(refused, this.failure)
            if this.failure and self._interruption:
                return replace(self._interruption, wake=this.decision.wake)
            if (step := this.step) is None:
                return PassDone(this.wake)
            if starts_run(step) and not self._deps.limiter.admit(self._key):
                self.record(SUBMISSION_HELD)
                return PassHeld()
            response = await self._call(step)
            now = self._deps.clock.now()
            this = this.receive(response.code, response.body, now, response.warnings)
            failure = this.failure or (None if response.ok else failure_of(this.observed, step))
            if isinstance(failure, Refusal):
                refused = self._name(step)
                log.debug("a step was refused", **self._about(step), code=response.code)
            elif failure == CHANGED:
                self._store.mark_stale(this.subject.meta)
                self._interruption = self._interrupted(step, Response(409), CHANGED.message)
            elif failure and (isinstance(step, Reread) or failure_of(this.observed, step)):
                self._interruption = self._interrupted(step, response, failure.message)

    def _written(self, response: Document) -> Result[KubeObject, Invalid]:
        """The subject in the response to a write, which `_call` has decoded already."""
        subject = self._subjects[-1]
        return Failure(subject.problem) if isinstance(subject, Unreadable) else Success(subject)

    async def _call(self, step: Call) -> Response:
        deps, before = self._deps, self._subjects[-1]
        writes_subject = isinstance(step, WriteStatus | PatchSelf)
        if writes_subject:
            self._store.mark_stale(before.meta)
        call = CallKey(self._key.namespace, self._name(step))
        if isinstance(step, ReadAll):
            async with deps.lists.turn(call):
                response = await self._perform(call, before.meta, step)
        else:
            response = await self._perform(call, before.meta, step)
        self.progressed_at = deps.clock.monotonic()
        if writes_subject and response.ok:
            after = self._store.read(response.body, asked=True)
            self._subjects.append(after)
            self._store.learn(before, after)
            deps.metrics.wrote(before, after, deps.clock.now())
            self._log_transition(before, after)
        return response

    async def _perform(self, call: CallKey, subject: Meta, step: Call) -> Response:
        deps = self._deps
        await deps.cluster.turn()
        if unsent := deps.hung.begin(call):
            return unsent
        started = deps.clock.monotonic()
        self.calling = call, started
        response = await deps.cluster.perform(self._kind.kind, subject, step)
        self.calling = None
        deps.hung.end(call, response, ended_hung(step, response, deps.clock.monotonic() - started))
        return response

    async def _reread(self) -> PassResult | None:
        before = self._subjects[-1]
        step = Read(self._kind.kind, self._key.name)
        response = await self._call(step)
        if response.code == 404:
            # It stays stale, so that no pass acts on it before the watch removes it.
            return PassDone(AtRest())
        if not response.ok:
            return self._interrupted(step, response, response.message)
        self._subjects.append(self._store.read(response.body))
        self._store.learn(before, self._subjects[-1])
        return None

    def _log_transition(self, before: KubeObject, after: KubeObject) -> None:
        if not isinstance(after, Unreadable):
            old, new = self._kind.state(before), self._kind.state(after)
            if old != new:
                log.info("changed state", **self._key.log_fields(), previous=old, state=new)

    def record(self, event: RecordEvent) -> None:
        self._deps.events.record(self._kind.kind, self._subjects[-1].meta, event)

    # The API server's messages quote what it was sent, conf values included. They go into
    # events, which stay in the subject's namespace, and never into the operator's log.

    def _interrupted(self, step: Call, response: Response, message: str) -> PassInterrupted:
        report = log.debug if response.code == 409 or self._keeps_failing else log.warning
        ours = {} if response.code else {"error": response.message}
        report("a call failed and will be retried", **self._about(step), code=response.code, **ours)
        return PassInterrupted(
            FailedCall(self._name(step), response.code, message), response.retry_after
        )

    def _refused(self, step: str, refusal: Refusal) -> PassRefused:
        log.warning(
            "the API server refused a step",
            **self._key.log_fields(),
            code=refusal.code,
            reason=refusal.reason,
            error=refusal.message if refusal.reason == PRUNED else "see the object's events",
        )
        reason = PRUNED if refusal.reason == PRUNED else "StepRefused"
        self.record(RecordEvent("Warning", reason, refusal.message))
        return PassRefused(FailedCall(step, refusal.code, refusal.message))

    def _name(self, step: Call) -> str:
        return step_name(step, self._kind.kind)

    def _about(self, step: Call) -> dict[str, str]:
        return self._key.log_fields() | {"step": self._name(step)}
