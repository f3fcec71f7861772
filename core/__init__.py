"""Stoker's pure core: plain Kubernetes JSON in, values or typed failures out.

The names below are the public API, which docs/embedding.md describes. Submodules may change.
"""

from stoker.core.api.application import Application, decode_application
from stoker.core.application.embedding import observe, readiness_of
from stoker.core.application.executor_cap import Capped, cap_executors
from stoker.core.application.executor_id import IdFailure, parse_executor_id
from stoker.core.application.executor_tracking import Tracking, track_executors
from stoker.core.application.lifecycle import decide
from stoker.core.application.policy import Policy, policy_for
from stoker.core.application.readiness import pods_ready
from stoker.core.application.requeue import requeue_delay
from stoker.core.application.teardown import suspend_and_stop
from stoker.core.effects.http import Request, request_for
from stoker.core.effects.observed import Observed, Refusal
from stoker.core.effects.replies import Answer, Interruption, absorb, next_steps, reply_to
from stoker.core.effects.steps import (
    AtRest,
    Create,
    Decision,
    Delete,
    Patch,
    PatchSelf,
    Read,
    ReadAll,
    RecordEvent,
    Wait,
    WriteStatus,
)
from stoker.core.kube.conditions import Finding
from stoker.core.kube.kinds import Kind
from stoker.core.kube.pods import Phase, Pod, decode_pod
from stoker.core.kube.problems import Invalid, Problem

__all__ = [
    "Answer",
    "Application",
    "AtRest",
    "Capped",
    "Create",
    "Decision",
    "Delete",
    "Finding",
    "IdFailure",
    "Interruption",
    "Invalid",
    "Kind",
    "Observed",
    "Patch",
    "PatchSelf",
    "Phase",
    "Pod",
    "Policy",
    "Problem",
    "Read",
    "ReadAll",
    "RecordEvent",
    "Refusal",
    "Request",
    "Tracking",
    "Wait",
    "WriteStatus",
    "absorb",
    "cap_executors",
    "decide",
    "decode_application",
    "decode_pod",
    "next_steps",
    "observe",
    "parse_executor_id",
    "pods_ready",
    "policy_for",
    "readiness_of",
    "reply_to",
    "request_for",
    "requeue_delay",
    "suspend_and_stop",
    "track_executors",
]
