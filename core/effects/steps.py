"""Effects as data: what a decision asks its caller to do, and when to look again.

Every step goes to the namespace of the object being decided on; none can name another.
"""

from collections.abc import Hashable
from typing import Literal, assert_never

from msgspec import Struct, json, to_builtins
from msgspec.structs import force_setattr

from stoker.core.kube import labels
from stoker.core.kube.arguments import checked
from stoker.core.kube.kinds import EVENT, POD, Json, Kind
from stoker.core.kube.objects import Meta

LONGEST_WAIT = 3600.0


class WriteStatus(Struct, frozen=True):
    """Replace the status of the object being decided on, guarded by its resourceVersion."""

    status: Json


class PatchSelf(Struct, frozen=True):
    """Merge-patch the object being decided on, guarded by its resourceVersion."""

    patch: Json


class _OfKind(Struct, frozen=True):
    kind: Kind

    def __post_init__(self) -> None:
        checked("kind", self.kind, Kind)


class Create(_OfKind, frozen=True):
    """Create an object. `starts_run` marks a driver, which a submission limit may hold back."""

    name: str
    body: Json
    starts_run: bool = False
    timeout: float | None = None
    """Seconds after which to give up on the call, since more urgent steps wait behind it."""


def create_of(kind: Kind, body: Json, starts_run: bool = False) -> Create:
    """A `Create` with a copy of `body`: rendered objects are cached, and callers may edit it."""
    return Create(kind, body["metadata"]["name"], to_builtins(body), starts_run)


class Patch(_OfKind, frozen=True):
    """Patch an object or one of its subresources."""

    name: str
    patch: Json
    subresource: str = ""
    strategic: bool = True
    """A strategic merge patch, which only built-in kinds take. Otherwise a JSON merge patch."""


class RemoveFinalizer(Patch, frozen=True, kw_only=True):
    """Release a pod from Stoker's finalizer, if the pod still exists under this UID."""

    uid: str


def remove_finalizer(pod: Meta) -> RemoveFinalizer:
    """The step that releases this pod, and leaves its other finalizers."""
    metadata = {"uid": pod.uid, "$deleteFromPrimitiveList/finalizers": [labels.RUN_TRACKING]}
    return RemoveFinalizer(POD, pod.name, {"metadata": metadata}, uid=pod.uid)


class Delete(_OfKind, frozen=True):
    """Delete an object in the background, if it still has this UID (and version, if given)."""

    name: str
    uid: str
    grace_seconds: int | None = None
    resource_version: str | None = None


class Read(_OfKind, frozen=True):
    """Read one object from the API server, not from a cache."""

    name: str


class ReadAll(_OfKind, frozen=True):
    """List, from the API server, the objects whose `label` has this `value`."""

    label: str
    value: str


class Reread(Read, frozen=True):
    """Read the object being decided on, to check that it has not changed. A `Pass` adds these."""


class ReadLog(Read, frozen=True):
    """Read the end of one container's log."""

    container: str


class ReadRecord(Read, frozen=True):
    """Read the namespace's SparkRecord, for the history of a job."""


class ReadEvents(ReadAll, frozen=True):
    """List the events whose field `label` has this `value`."""


class DryRun(_OfKind, frozen=True):
    """Ask whether the API server would create this object. Nothing is stored."""

    body: Json


DIAGNOSTIC_READS = (ReadLog, ReadRecord, ReadEvents, DryRun)
"""Steps that a decision can do without. Each is tried once, with a short timeout, and may fail."""


class RecordEvent(Struct, frozen=True):
    """Record an event on the object being decided on. Best effort: it never fails a pass."""

    type: Literal["Normal", "Warning"]
    reason: str
    message: str


Step = WriteStatus | PatchSelf | Create | Patch | Delete | Read | ReadAll | DryRun | RecordEvent


def step_key(step: Step) -> Hashable:
    """The step's identity. A pass performs only one step with each key."""
    match step:
        case Create():
            # The next run's driver has the same name, and must not inherit this one's refusal.
            marks = step.body["metadata"].get("labels", {})
            return Create, step.kind, step.name, marks.get(labels.SUBMISSION_ID)
        case WriteStatus(body) | PatchSelf(body):
            return type(step), json.encode(body)
        case RemoveFinalizer():
            return RemoveFinalizer, step.uid
        case Patch(kind, name):
            return Patch, kind, name
        case DryRun(kind):
            return DryRun, kind
        case Delete() | Read() | ReadAll() | RecordEvent():
            return step
        case _:
            assert_never(step)


class AtRest(Struct, frozen=True):
    """Nothing is due. Only a change in the cluster can bring more work."""


class Wait(Struct, frozen=True):
    """Look again in `seconds` at the latest. A wait with no wake-up cannot be constructed."""

    seconds: float
    reason: str

    def __post_init__(self) -> None:
        if not (checked("seconds", self.seconds, float) <= LONGEST_WAIT and self.reason):
            raise ValueError("a wait needs a reason and a delay of an hour at most")


class QuotaFull(Wait, frozen=True):
    """A full quota has refused the run, so it gives up its admission and waits for another."""


def wait(seconds: float, reason: str) -> Wait:
    """A wait of any length. A long one wakes hourly, so a clock that jumped is noticed."""
    return Wait(min(max(seconds, 0), LONGEST_WAIT), reason)


Wake = AtRest | Wait

UNANSWERED = Wait(1, "waiting for the API server to answer")


def earliest(*wakes: Wake) -> Wake:
    """The wait that ends first; at rest if there is none."""
    waits = [wake for wake in wakes if isinstance(wake, Wait)]
    return min(waits, key=lambda each: each.seconds, default=AtRest())


class Decision(Struct, frozen=True):
    """Steps to perform in order. `wake` applies once a decision has no step left to perform."""

    steps: tuple[Step, ...]
    wake: Wake

    def __post_init__(self) -> None:
        if type(self.steps) is not tuple or not isinstance(self.wake, Wake):
            force_setattr(self, "steps", checked("steps", self.steps, tuple[Step, ...]))
            checked("wake", self.wake, Wake)


NOTHING = Decision((), AtRest())


def ask(*steps: Step) -> Decision:
    """A decision that performs these steps, and then decides again with their replies."""
    return Decision(steps, UNANSWERED)


def together(first: Decision, second: Decision) -> Decision:
    """Both decisions' steps, in that order, and the earlier of their wake-ups."""
    return Decision(first.steps + second.steps, earliest(first.wake, second.wake))


def only_reads(decision: Decision) -> bool:
    return bool(decision.steps) and all(isinstance(s, Read | ReadAll) for s in decision.steps)


def live_list(app: Meta, kind: Kind) -> ReadAll:
    """The step that lists the application's objects of one kind from the API server."""
    # A name that is too long for a label has no objects, and must not make the list fail.
    return ReadAll(kind, labels.APP_NAME, app.name[: labels.LONGEST_VALUE].rstrip("-."))


def list_events(pod: Meta) -> ReadEvents:
    return ReadEvents(EVENT, "involvedObject.uid", pod.uid)
