"""A decision's input: the objects around one resource, and the results of this pass's steps.

An object that cannot be decoded still counts as existing.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping
from datetime import datetime
from typing import Any

from msgspec import Struct
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.api.application import Application, decode_application
from stoker.core.api.namespace_rules import NO_RULES, NamespaceRules, Turn
from stoker.core.api.record import Recording
from stoker.core.api.reports import QueuePlace
from stoker.core.api.sampled import Sampled
from stoker.core.effects.steps import Step, step_key
from stoker.core.kube.decoding import FROM_TO_DICT, Document, decode
from stoker.core.kube.frozen import EMPTY, freeze
from stoker.core.kube.kinds import APPLICATION, INGRESS, POD, SERVICE, Kind
from stoker.core.kube.objects import Meta, Resource, decode_resource, readable_meta
from stoker.core.kube.pod_decoding import decode_pod
from stoker.core.kube.pods import UNREADABLE, Cause, Pod
from stoker.core.kube.problems import Invalid, Problem, invalid


class Refusal(Struct, frozen=True):
    """The API server said no, and would say so again."""

    code: int
    reason: str
    message: str


class Interruption(Struct, frozen=True):
    """A failure that may be temporary, such as a 503 or a conflict. Code 0 means no response."""

    code: int
    message: str


class Observed(Struct, frozen=True, kw_only=True):
    """Objects in the resource's namespace that are labelled with its name. They may be stale.

    A label proves nothing: decisions check ownership themselves.
    """

    pods: tuple[Pod, ...] = ()
    """Includes deleted pods, marked `gone`, until a decision has seen their last state."""
    resources: tuple[Resource, ...] = ()
    applications: tuple[Application, ...] = ()
    """The runs of a schedule."""
    performed: Mapping[Hashable, Refusal | None] = EMPTY
    """The steps of this pass by `step_key`, each with its refusal if it was refused."""
    interrupted: Mapping[Hashable, Interruption] = EMPTY
    """The steps that may or may not have taken effect. They are not in `performed`."""
    answers: Mapping[Hashable, bytes] = EMPTY
    """The response bodies of this pass's diagnostic reads, by `step_key`."""
    keeps_failing: bool = False
    """Whether calls have been failing for long enough to report an interruption in the status."""
    followed_since: datetime | None = None
    """When the watch began. Pods that were deleted before then were never seen."""
    rules: NamespaceRules = NO_RULES
    recording: Recording | None = None
    """None if nobody keeps a record of the namespace's runs."""
    sampled: Sampled | None = None
    """What the collector knows of the subject's driver by now."""
    turn: Turn | None = None
    """The queue's answer to this application, if it has one yet."""
    places: Mapping[str, QueuePlace] = EMPTY
    """Where the namespace's waiting runs stand, by UID. Only reports read it."""

    def __post_init__(self) -> None:
        freeze(
            self,
            "pods",
            "resources",
            "applications",
            "performed",
            "interrupted",
            "answers",
            "places",
        )

    @property
    def problems(self) -> tuple[Problem, ...]:
        """What is wrong with each pod that could not be read."""
        return tuple(
            Problem(f"pods[{pod.meta.name}].{each.path}".removesuffix("."), each.message)
            for pod in self.pods
            if pod.unreadable
            for each in pod.unreadable.problems
        )


def observed_of(objects: Collection[object], followed_since: datetime | None = None) -> Observed:
    """These decoded objects, sorted by type."""
    return Observed(
        pods=tuple([each for each in objects if isinstance(each, Pod)]),
        resources=tuple([each for each in objects if isinstance(each, Resource)]),
        applications=tuple([each for each in objects if isinstance(each, Application)]),
        followed_since=followed_since,
    )


def was_tried(observed: Observed, step: Step) -> bool:
    """Whether this pass has sent the step, whatever the reply."""
    return step_key(step) in observed.performed


def was_performed(observed: Observed, step: Step) -> bool:
    """Whether this pass has performed the step, and it was not refused."""
    key = step_key(step)
    return key in observed.performed and observed.performed[key] is None


def refusal_of(observed: Observed, step: Step) -> Refusal | None:
    return observed.performed.get(step_key(step))


def failure_of(observed: Observed, step: Step) -> Refusal | Interruption | None:
    key = step_key(step)
    return observed.interrupted.get(key) or observed.performed.get(key)


def failure_to_report(observed: Observed, step: Step) -> Refusal | Interruption | None:
    """The step's failure, if it belongs in the status. All kinds use this rule.

    A refusal is reported at once, and an interruption only once calls have failed for a while.
    Until then a decision simply asks for the step again, which ends the pass and gets it retried.
    """
    return failure_of(observed, step) if observed.keeps_failing else refusal_of(observed, step)


def answer_to(observed: Observed, step: Step) -> bytes:
    """The response body of a diagnostic read; empty if it failed."""
    return observed.answers.get(step_key(step), b"")


def find_pod(observed: Observed, name: str) -> Pod | None:
    """The pod that has this name, whoever owns it."""
    return next((pod for pod in observed.pods if pod.meta.name == name and not pod.gone), None)


def find_resource(observed: Observed, kind: Kind, name: str) -> Resource | None:
    """The object that has this kind and name, whoever owns it."""
    for each in observed.resources:
        if each.meta.name == name and each.kind == kind:
            return each
    return None


def decode_as(kind: Kind, document: Document) -> Result[Any, Invalid]:
    """An observed object. This fails only if not even its name can be read."""
    if kind == APPLICATION:
        return decode_application(document)
    decoded = decode_pod(document) if kind == POD else decode_resource(kind, document)
    if is_successful(decoded):
        return decoded
    return readable_meta(document).map(lambda meta: _stand_in(kind, meta, decoded.failure()))


def _stand_in(kind: Kind, meta: Meta, why: Invalid) -> Pod | Resource:
    if kind == POD:
        return Pod(meta=meta, obstacle=Cause(UNREADABLE, str(why)), unreadable=why)
    return Resource(kind, meta)


class _Typed(Struct):
    kind: str = ""


_KINDS = {kind.kind: kind for kind in (POD, SERVICE, INGRESS)}
_NOT_LISTS = (bytes, str, Mapping, Result)


def observe(
    pods: Iterable[Document | Pod],
    services: Iterable[Document] = (),
    ingresses: Iterable[Document] = (),
) -> Result[Observed, Invalid]:
    """Builds an `Observed` from these objects. One that has a `kind` may be in any argument.

    It fails only if the caller passes the wrong type of value, which would mislead every decision.
    """
    found: list[Any] = []
    for kind, documents in ((POD, pods), (SERVICE, services), (INGRESS, ingresses)):
        if isinstance(documents, _NOT_LISTS) or not isinstance(documents, Iterable):
            return Failure(
                invalid(kind.plural, "must be a list of objects, such as a list's items")
            )
        for document in documents:
            if isinstance(document, Pod):
                found.append(document)
                continue
            if isinstance(document, Result):
                return Failure(invalid(kind.plural, "holds a Result; pass what .unwrap() gives"))
            typed = decode(document, _Typed)
            if typed == Failure(FROM_TO_DICT):
                return Failure(FROM_TO_DICT)
            found.append(_present(_KINDS.get(typed.value_or(_Typed()).kind, kind), document))
    return Success(observed_of(found))


def _present(kind: Kind, document: Document) -> Any:
    decoded = decode_as(kind, document)
    if is_successful(decoded):
        return decoded.unwrap()
    why = decode_pod(document).failure() if kind == POD else decoded.failure()
    return _stand_in(kind, Meta(name=""), why)


def stated_kind(document: Document) -> str:
    """The object's `kind`. It is empty for the items of most lists."""
    return decode(document, _Typed).value_or(_Typed()).kind
