"""One pass over one subject: decide, perform, and decide again until nothing is left to do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import structlog
from msgspec import Struct

from stoker.adapters.kubernetes.client import Response
from stoker.app.runtime.cache import Cache, Change, Key
from stoker.app.runtime.controller import Object
from stoker.app.runtime.events import Events
from stoker.app.runtime.ports import Clock, Cluster, Meter
from stoker.app.runtime.store import Unreadable
from stoker.app.runtime.submission_limiter import SubmissionLimiter
from stoker.core.application.policy import Policy
from stoker.core.effects.http import Call
from stoker.core.effects.observed import Observed, Refusal
from stoker.core.effects.replies import PRUNED, Answer, Interruption, absorb, next_steps, reply_to
from stoker.core.effects.steps import (
    AtRest,
    Create,
    PatchSelf,
    Read,
    RecordEvent,
    Step,
    Wake,
    WriteStatus,
)

_MOST_ROUNDS = 100
_HELD = RecordEvent(
    "Normal", "SubmissionHeld", "Waiting for its turn under --max-submissions-per-minute"
)

log = structlog.get_logger()


class Done(Struct, frozen=True):
    """Every step was performed."""

    wake: Wake


class Interrupted(Struct, frozen=True):
    """A call failed in a way that may pass."""

    retry_after: float = 0


class Refused(Struct, frozen=True):
    """The API server said no to something that the decision cannot do without."""


class Held(Struct, frozen=True):
    """The subject waits for its turn to start a run."""


PassResult = Done | Interrupted | Refused | Held


class EndlessPass(Exception):
    """A decision keeps finding new steps. That is a bug, and must not flood the API server."""


@dataclass(frozen=True, kw_only=True)
class Surroundings:
    """What every pass works with."""

    cache: Cache
    cluster: Cluster
    clock: Clock
    meter: Meter
    events: Events
    limiter: SubmissionLimiter
    flags: Callable[[], Policy]


class Pass:
    """Follows the rules of `core.passes` for one subject."""

    def __init__(self, world: Surroundings, key: Key) -> None:
        self.progressed_at = world.clock.monotonic()
        self.changes: list[Change] = []
        """What the watches brought while the pass ran."""
        self._world = world
        self._key = key
        self._controller = world.cache.controllers[key.kind]
        self._table = world.cache.subjects(key.kind)
        self._observed = Observed()
        self._subjects: list[Object] = []

    async def run(self, subject: Object) -> PassResult:
        """Decide on the subject, which is the one in the cache."""
        self._subjects.append(subject)
        if self._table.is_doubted(subject.meta) and (ending := await self._reread()):
            return ending
        world = self._world
        self._observed = first = world.cache.observed(self._key)
        ending = await self._rounds()
        if isinstance(ending, Done):
            world.cache.forget(self._key, first.pods)
        return ending

    def unseen_changes(self) -> list[Change]:
        """The changes that call for another pass. The echo of this one's own work does not."""
        if not self.changes:
            return []
        known = self._observed
        objects: tuple[Object, ...] = (*self._subjects, *known.pods, *known.resources)
        seen = {(each.meta.uid, each.meta.resource_version) for each in objects}
        return [
            change
            for change in self.changes
            if change.deleted
            or (change.item.meta.uid, change.item.meta.resource_version) not in seen
        ]

    async def _rounds(self) -> PassResult:
        world = self._world
        flags = world.flags()
        for _ in range(_MOST_ROUNDS):
            subject: Any = self._subjects[-1]
            if isinstance(subject, Unreadable):
                log.warning("cannot read the object", **self._key._asdict())
                self._record(RecordEvent("Warning", "Unreadable", subject.problem))
                return Done(AtRest())
            decision = self._controller.decide(subject, self._observed, flags, world.clock.now())
            steps = next_steps(decision, self._observed)
            if isinstance(steps, Refusal):
                return self._refused(steps)
            if not steps:
                return Done(decision.wake)
            if ending := await self._perform_all(steps):
                return ending
        raise EndlessPass

    async def _perform_all(self, steps: tuple[Step, ...]) -> PassResult | None:
        replies: list[tuple[Step, Answer | Refusal]] = []
        for step in steps:
            if isinstance(step, RecordEvent):
                self._record(step)
                replies.append((step, Answer()))
                continue
            starts_run = isinstance(step, Create) and step.starts_run
            if starts_run and not self._world.limiter.admit(self._key):
                self._record(_HELD)
                return Held()
            response = await self._call(step)
            reply = reply_to(step, response.code, response.body)
            if isinstance(reply, Interruption):
                return self._interrupted(step, response)
            replies.append((step, reply))
            if isinstance(reply, Refusal):
                log.debug("a step was refused", **self._about(step), code=reply.code)
                break
        self._observed = absorb(self._observed, replies)
        return None

    async def _call(self, step: Call) -> Response:
        world, before = self._world, self._subjects[-1]
        writes_subject = isinstance(step, WriteStatus | PatchSelf)
        if writes_subject:
            # Until a response shows the outcome, nobody knows whether this write took effect.
            self._table.doubt(before.meta)
        response = await world.cluster.perform(self._controller.kind, before.meta, step)
        self.progressed_at = world.clock.monotonic()
        if writes_subject and response.ok:
            after = self._table.read(response.body)
            self._subjects.append(after)
            self._table.learn(before, after)
            world.meter.wrote(before, after, world.clock.now())
            self._log_transition(before, after)
        return response

    async def _reread(self) -> PassResult | None:
        before = self._subjects[-1]
        step = Read(self._controller.kind, self._key.name)
        response = await self._call(step)
        if response.code == 404:
            # It stays doubted, so that no pass acts on it before the watch removes it.
            return Done(AtRest())
        if not response.ok:
            return self._interrupted(step, response)
        self._subjects.append(self._table.read(response.body))
        self._table.learn(before, self._subjects[-1])
        return None

    def _log_transition(self, before: Object, after: Object) -> None:
        if not isinstance(after, Unreadable):
            old, new = self._controller.state(before), self._controller.state(after)
            if old != new:
                log.info("changed state", **self._key._asdict(), previous=old, state=new)

    def _record(self, event: RecordEvent) -> None:
        self._world.events.record(self._controller.kind, self._subjects[-1].meta, event)

    # The API server's messages quote what it was sent, conf values included. They go into
    # events, which stay in the subject's namespace, and never into the operator's log.

    def _interrupted(self, step: Call, response: Response) -> Interrupted:
        report = log.debug if response.code == 409 else log.warning
        ours = {} if response.code else {"error": response.message}
        report("a call failed and will be retried", **self._about(step), code=response.code, **ours)
        return Interrupted(response.retry_after)

    def _refused(self, refusal: Refusal) -> Refused:
        log.warning(
            "the API server refused a step",
            **self._key._asdict(),
            code=refusal.code,
            reason=refusal.reason,
            error=refusal.message if refusal.reason == PRUNED else "see the object's events",
        )
        reason = PRUNED if refusal.reason == PRUNED else "StepRefused"
        self._record(RecordEvent("Warning", reason, refusal.message))
        return Refused()

    def _about(self, step: Call) -> dict[str, str]:
        target = self._controller.kind if isinstance(step, WriteStatus | PatchSelf) else step.kind
        return self._key._asdict() | {"step": f"{type(step).__name__} {target.kind}"}
