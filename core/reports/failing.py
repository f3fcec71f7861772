"""A call that keeps failing, as an event and a metric tell of it."""

import re

from msgspec import Struct

from stoker.core.effects.http import Call
from stoker.core.effects.steps import PatchSelf, RecordEvent, WriteStatus
from stoker.core.kube.kinds import Kind

STEP_FAILING = "StepFailing"
_WEBHOOK = re.compile(r'(failed calling|admission) webhook "[^"]{1,253}"')


class FailedCall(Struct, frozen=True):
    """A step, such as "Create Pod", and how it failed. Code 0 is no response."""

    step: str
    code: int
    message: str


def step_name(step: Call, subject: Kind) -> str:
    """The sort of step and the kind that it acts on."""
    target = subject if isinstance(step, WriteStatus | PatchSelf) else step.kind
    return f"{type(step).__name__} {target.kind}"


def failing_event(call: FailedCall) -> RecordEvent:
    """The warning that has the API server's whole message."""
    return RecordEvent("Warning", STEP_FAILING, f"{call.step} keeps failing: {call.message}")


def short_message(call: FailedCall) -> str:
    """As much of the message as a label may hold. The rest can quote a manifest's secrets."""
    if webhook := _WEBHOOK.search(call.message):
        return webhook[0]
    return f"HTTP {call.code}" if call.code else "no response"
