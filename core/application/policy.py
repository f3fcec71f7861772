"""One policy per application, from the operator's flags, its annotations and its queue label."""

import re
from typing import Any

from msgspec import Struct, structs
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.api.application import Application
from stoker.core.api.platform import Platform
from stoker.core.api.status import State, Status
from stoker.core.kube import labels
from stoker.core.kube.decoding import decode
from stoker.core.kube.problems import Problem
from stoker.core.kube.times import parse_duration

PREFIX = "stoker.dev/"
RERUN = PREFIX + "rerun"
"""Giving this annotation a new value restarts the application, as an edit does."""


class Policy(Struct, frozen=True, kw_only=True):
    """Everything that decisions take from outside the spec. Durations are seconds; 0 is off."""

    executor_cap: int = 1000
    """`--max-tracked-executor-per-app`; 0 or less means no cap."""
    max_retry_wait: float = 300
    """`--max-retry-wait`"""
    default_time_to_live: int = 0
    """`--default-time-to-live-seconds`"""
    pods_ready_timeout: float = 0
    """`--pods-ready-timeout`"""
    requeue_backoff_base: float = 60
    """`--requeue-backoff-base`"""
    requeue_backoff_limit: int | None = None
    """`--requeue-backoff-limit`; None means no limit."""
    driver_start_deadline: float = 0
    """`--driver-start-deadline`"""
    force_delete_after: float = 0
    """`--force-delete-after`: how long a pod may stay past its grace period."""
    reset_retries_after: float = 0
    """`--reset-retries-after`"""
    disruption_retries: int = 0
    """`--disruption-retries`"""
    platform: Platform = Platform()

    # What an outside queue needs. `policy_for` sets these; they have no flags.
    silent_until_admitted: bool = False
    sizes_in_spec: bool = False
    edits_rerun_finished: bool = True
    executors_counted_in_map: bool = False
    state_after_refusal: State = State.SUBMISSION_FAILED

    problems: tuple[Problem, ...] = ()
    """Annotations that could not be read, and were left at the flag's value."""


def policy_for(app: Application, flags: Policy) -> Policy:
    """The flags, as this application's annotations and queue label change them."""
    changes: dict[str, Any] = {}
    problems = []
    for key, text in sorted(app.annotations.items()):
        setting = _setting(key, text)
        if setting is None:
            continue
        if is_successful(setting):
            changes[key.removeprefix(PREFIX).replace("-", "_")] = setting.unwrap()
        else:
            problems.append(Problem(f"metadata.annotations[{key}]", setting.failure()))
    policy = structs.replace(flags, problems=tuple(problems), **changes)
    return _under_kueue(policy) if app.labels.get(labels.QUEUE) else policy


def flags_to_record(policy: Policy) -> dict[str, float]:
    """The numbers in which the policy differs from the default."""
    usual = structs.asdict(Policy())
    numbers = {k: v for k, v in structs.asdict(policy).items() if type(v) in (int, float)}
    return {name: value for name, value in numbers.items() if value != usual[name]}


def recorded_flags(status: Status) -> Policy:
    """The flags under which the latest run was submitted, for a client that cannot see them."""
    flags = {name: int(n) if n == int(n) else n for name, n in status.ledger.flags.items()}
    return decode(flags, Policy).value_or(Policy())


def _setting(key: str, text: str) -> Result[float | None, str] | None:
    match key:
        case (
            "stoker.dev/pods-ready-timeout"
            | "stoker.dev/requeue-backoff-base"
            | "stoker.dev/driver-start-deadline"
            | "stoker.dev/reset-retries-after"
        ):
            return parse_duration(text)
        case "stoker.dev/requeue-backoff-limit":
            return Success(None) if text.strip() == "none" else _count(text)
        case "stoker.dev/disruption-retries":
            return _count(text)
        case _:
            return None


def _count(text: str) -> Result[int, str]:
    if re.fullmatch(r"[0-9]{1,9}", text.strip()):
        return Success(int(text.strip()))
    return Failure('expected a whole number such as "5"')


def _under_kueue(policy: Policy) -> Policy:
    return structs.replace(
        policy,
        # Kueue has its own readiness timeout and requeues through `spec.suspend`.
        pods_ready_timeout=0,
        # Airflow takes any state but SUBMITTED or FAILED to mean that the driver exists.
        silent_until_admitted=True,
        # Kueue sizes quota from the stored spec, and has freed that of a finished application.
        sizes_in_spec=True,
        edits_rerun_finished=False,
        executors_counted_in_map=True,
        # Kueue takes SUBMISSION_FAILED as final.
        state_after_refusal=State.PENDING_RERUN,
    )
