"""Interprets the response to a step, and adds it to `Observed`."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Raw, Struct, structs
from returns.iterables import Fold
from returns.pipeline import is_successful
from returns.result import Result, Success

from stoker.core.effects.observed import Interruption, Observed, Refusal, decode_as
from stoker.core.effects.steps import (
    DIAGNOSTIC_READS,
    Create,
    Decision,
    Delete,
    PatchSelf,
    Read,
    ReadAll,
    RemoveFinalizer,
    Step,
    WriteStatus,
    step_key,
)
from stoker.core.kube.decoding import decode, decoded
from stoker.core.kube.kinds import APPLICATION, HTTP_ROUTE, POD, Json
from stoker.core.kube.objects import Meta
from stoker.core.kube.pods import UNREADABLE, Pod, as_tombstone, follow
from stoker.core.kube.problems import Invalid

INTERRUPTED_REASON = "Interrupted"
PRUNED = "StatusPruned"
TOO_LARGE = "RequestEntityTooLarge"
UPDATE_CRDS = "stoker prepare --crds"
# The API server's limit gives a 413, but etcd's and gRPC's give a 500.
_TOO_LARGE_MESSAGE = re.compile("request is too large|message larger than max")
# An earlier release's CRD drops these fields. That is harmless, since no decision reads them.
_ONLY_FOR_PEOPLE = ("executorDeaths", "progress", "stoker.demand.dynamic")
# These 403s are temporary: a quota has no usage yet, or an admission plugin is starting.
_NOT_YET = re.compile("status unknown for quota|not yet ready to handle request")


class Answer(Struct, frozen=True):
    """The step succeeded. `body` is the response; it is empty if there was no such object."""

    body: bytes = b""


Reply = Answer | Refusal | Interruption


class _ApiStatus(Struct):
    reason: str = ""
    message: str = ""


class _WithStatus(Struct):
    status: Json = {}


class _List(Struct):
    items: tuple[Raw, ...] | None


def next_steps(decision: Decision, observed: Observed) -> tuple[Step, ...] | Refusal:
    """The steps still to perform, or the failure of one that the decision cannot do without."""
    pending: list[Step] = []
    for step in decision.steps:
        key = step_key(step)
        if interruption := observed.interrupted.get(key):
            return tuple(pending) or Refusal(
                interruption.code, INTERRUPTED_REASON, interruption.message
            )
        if key not in observed.performed:
            pending.append(step)
        elif refusal := observed.performed[key]:
            return tuple(pending) or refusal
    return tuple(pending)


def reply_to(step: Step, code: int, body: bytes) -> Reply:
    """What an HTTP response to this step means."""
    if 200 <= code < 300:
        needs_body = isinstance(step, Create | Read | ReadAll)
        if needs_body and not body and not isinstance(step, DIAGNOSTIC_READS):
            return Interruption(code, "the response has no body")
        lost = _pruned_fields(step.status, body) if isinstance(step, WriteStatus) else []
        if lost:
            message = f"the installed CRD drops status.{lost[0]}; run: {UPDATE_CRDS}"
            return Refusal(code, PRUNED, message)
        return Answer(body)
    status = decode(body, _ApiStatus).value_or(_ApiStatus())
    message = status.message or (f"HTTP {code}" if code else "no response")
    if isinstance(step, DIAGNOSTIC_READS):
        # A diagnostic read is optional, so its failure is final and is never retried.
        return Refusal(code, status.reason, message)
    match step, code:
        case Read(kind) | ReadAll(kind), 404 if kind == POD and (
            isinstance(step, ReadAll) or (body and status.reason != "NotFound")
        ):
            # Pods are always served, so a proxy sent this 404. For other kinds, a CRD may be
            # missing.
            return Interruption(code, message)
        case (Delete(), 404 | 409) | (Read() | ReadAll(), 404):
            return Answer()
        case RemoveFinalizer(), _ if code == 404 or (code == 422 and "metadata.uid" in message):
            # The pod has gone, and a later one may have its name.
            return Answer()
        case WriteStatus(), _ if code == 413 or _TOO_LARGE_MESSAGE.search(message):
            return Refusal(code, TOO_LARGE, message)
        case _, 403 if _NOT_YET.search(message):
            return Interruption(code, message)
        case Create(kind), 404 if kind == HTTP_ROUTE and not status.message:
            return Refusal(
                code, status.reason, f"no CRD serves {kind.plural} in {kind.api_version}"
            )
        case Create(), 409 if status.reason == "AlreadyExists":
            return Refusal(code, status.reason, message)
        case (WriteStatus() | PatchSelf(), 404) | (_, 401 | 408 | 409 | 410 | 429):
            return Interruption(code, message)
        case _ if 400 <= code < 500:
            return Refusal(code, status.reason, message)
        case _:
            return Interruption(code, message)


def _pruned_fields(written: Json, response: bytes) -> list[str]:
    if isinstance(stored := decoded(response, _WithStatus), Invalid):
        return []
    return [path for path in _missing(written, stored.status) if path not in _ONLY_FOR_PEOPLE]


def _missing(written: Json, stored: Json) -> list[str]:
    paths = []
    for key, value in written.items():
        if key not in stored and value is not None:
            paths.append(key)
        elif isinstance(value, dict) and isinstance(stored[key], dict) and value != stored[key]:
            paths += [f"{key}.{path}" for path in _missing(value, stored[key])]
    return paths


def absorb(observed: Observed, replies: Iterable[tuple[Step, Reply]]) -> Observed:
    """`observed`, updated with the replies to these steps."""
    performed, interrupted = dict(observed.performed), dict(observed.interrupted)
    for step, reply in replies:
        key = step_key(step)
        if isinstance(reply, Interruption):
            interrupted[key] = reply
            continue
        interrupted.pop(key, None)
        performed[key] = reply if isinstance(reply, Refusal) else None
        if isinstance(reply, Answer) and isinstance(step, DIAGNOSTIC_READS):
            observed = structs.replace(observed, answers={**observed.answers, key: reply.body})
        elif isinstance(reply, Answer) and isinstance(step, Create | Read | ReadAll):
            learned = _learn(observed, step, reply.body)
            observed = learned.value_or(observed)
            if not is_successful(learned) and isinstance(step, Create):
                # The object may well exist, and the next pass will find it.
                del performed[key]
                interrupted[key] = Interruption(200, f"unreadable response: {learned.failure()}")
            elif not is_successful(learned):
                # A response that cannot be decoded must not be taken to mean "not found".
                performed[key] = Refusal(200, UNREADABLE, str(learned.failure()))
    return structs.replace(observed, performed=performed, interrupted=interrupted)


def _learn(
    observed: Observed, step: Create | Read | ReadAll, body: bytes
) -> Result[Observed, Invalid]:
    if not isinstance(step, ReadAll):
        if not body:
            return Success(_refreshed(observed, step, ()))
        return decode_as(step.kind, body).map(lambda one: _refreshed(observed, step, (one,)))
    page = decode(body or b'{"items": []}', _List)
    items = page.map(lambda it: [decode_as(step.kind, one) for one in it.items or ()])
    found = items.bind(lambda results: Fold.collect(results, Success(())))
    return found.map(lambda objects: _refreshed(observed, step, objects))


def _refreshed(
    observed: Observed, step: Create | Read | ReadAll, found: tuple[Any, ...]
) -> Observed:
    """Replaces the cached objects that the step asked for by those that it `found`."""
    if step.kind == POD:
        return structs.replace(observed, pods=_refreshed_pods(observed.pods, step, found))
    if step.kind == APPLICATION:
        others = tuple(app for app in observed.applications if not _asked_for(step, app.meta))
        return structs.replace(observed, applications=others + found)
    rest = (r for r in observed.resources if r.kind != step.kind or not _asked_for(step, r.meta))
    return structs.replace(observed, resources=(*rest, *found))


def _asked_for(step: Create | Read | ReadAll, meta: Meta) -> bool:
    return isinstance(step, ReadAll) or step.name == meta.name


def _refreshed_pods(
    known: tuple[Pod, ...], step: Create | Read | ReadAll, found: tuple[Pod, ...]
) -> tuple[Pod, ...]:
    def is_absent(pod: Pod) -> bool:
        # A list says nothing of a pod that lacks its label.
        listable = not isinstance(step, ReadAll) or pod.meta.labels.app_name == step.value
        return listable and _asked_for(step, pod.meta)

    old = {pod.meta.uid: pod for pod in known}
    absent = {uid: as_tombstone(pod) if is_absent(pod) else pod for uid, pod in old.items()}
    present = {pod.meta.uid: follow(old.get(pod.meta.uid), pod) for pod in found}
    return tuple((absent | present).values())
