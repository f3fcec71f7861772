"""What a SparkConnect does next: keep the server and its Service running, and report on them."""

from collections import Counter
from datetime import datetime

from msgspec import structs
from returns.pipeline import is_successful

from stoker.core.api.defaults import NO_DEFAULTS, to_store
from stoker.core.application.executors.executor_sets import set_of
from stoker.core.application.policy import Policy, annotated
from stoker.core.application.spark_policies.in_force import INVALID_POLICY, in_force
from stoker.core.application.spark_policies.next_run import BREACHED
from stoker.core.application.status.status_updates import ANNOTATIONS_VALID, annotations_finding
from stoker.core.application.stopping.run_deadline import overran, run_deadline
from stoker.core.application.stopping.teardown import force_if_overdue
from stoker.core.connect import idle
from stoker.core.connect.failures import (
    EXECUTORS_ADMITTED,
    check_executors,
    unready_beside_spark,
    with_cause,
    with_executor_deaths,
)
from stoker.core.connect.render import render_connect
from stoker.core.connect.resource import (
    FAILED,
    NOT_READY,
    READY,
    Connect,
    ConnectLedger,
    ConnectPlan,
    ConnectStatus,
    ServerInfo,
    Work,
    server_name,
    spec_of,
)
from stoker.core.connect.server import (
    ServerPod,
    adoptions,
    executor_removals,
    executors_of,
    find_server,
    ledger_for,
    server_work,
)
from stoker.core.connect.service import service_work, services_of, with_service_keys
from stoker.core.connect.shell_syntax import shell_syntax
from stoker.core.connect.spark_policy import is_live, objections, with_server_defaults
from stoker.core.effects.observed import (
    Observed,
    Refusal,
    failure_to_report,
    find_pod,
    was_performed,
)
from stoker.core.effects.replies import next_steps
from stoker.core.effects.status_writes import is_stored, write_status
from stoker.core.effects.steps import (
    NOTHING,
    AtRest,
    Decision,
    Delete,
    Read,
    RecordEvent,
    Step,
    Wait,
    Wake,
    ask,
    together,
    wait,
)
from stoker.core.kube.conditions import Finding, find_condition, with_condition
from stoker.core.kube.kinds import POD
from stoker.core.kube.objects import is_terminating
from stoker.core.kube.pods import Phase, container_of
from stoker.core.kube.problems import Invalid
from stoker.core.kube.restores import seconds_left_for_restore
from stoker.core.kube.times import format_time, seconds_between, stamp

SERVER_POD_READY = "ServerPodReady"
SPEC_APPLIED = "SpecApplied"
VALUES_LITERAL = "ValuesLiteral"
"""A condition that exists only while it is false."""
EXPIRED = "RunDeadlineExceeded"

_POLL_SECONDS = 10
_SOON = 1
_ORPHAN = "orphan"


def decide(connect: Connect, observed: Observed, policy: Policy, now: datetime) -> Decision:
    """The steps that this SparkConnect needs now, and when to look again."""
    if is_terminating(connect.meta):
        if _ORPHAN in connect.meta.finalizers:
            return NOTHING
        # Stop the server here, since a finalizer delays garbage collection.
        leaving = Finding(False, "ServerPodNotReady", "The SparkConnect is being deleted")
        return _end(connect, observed, policy, now, NOT_READY, leaving)
    left = seconds_left_for_restore(connect.meta, connect.labels, now)
    if left and not connect.status.state:
        reason = "it was restored from a backup, whose status may follow within a minute"
        return Decision((RecordEvent("Normal", "Waiting", reason),), wait(left, reason))
    server = find_server(connect, None, observed)
    connect = with_server_defaults(connect, server, observed.rules.policies, policy.platform)
    last = connect.status.ledger.annotations
    policy = annotated(connect.annotations, policy, last, connect.defaults or NO_DEFAULTS)
    if ended := idle.idle_too_long(connect.status.ledger, observed.sampled, policy, now):
        return _end(connect, observed, policy, now, FAILED, idle.idle_finding(policy), ended)
    deadline = run_deadline(connect.status.start_time or stamp(now), policy)
    if deadline is None:
        return _serve(connect, observed, policy, now)
    if deadline <= now:
        cure = "To start it again, raise stoker.dev/run-deadline"
        message = f"{overran('The server', policy)}. {cure}"
        return _end(connect, observed, policy, now, FAILED, Finding(False, EXPIRED, message))
    until = wait(seconds_between(now, deadline), f"the server ends at {format_time(deadline)}")
    return together(_serve(connect, observed, policy, now), Decision((), until))


def _serve(connect: Connect, observed: Observed, policy: Policy, now: datetime) -> Decision:
    rendered = render_connect(connect, policy.platform)
    plan = rendered.value_or(None)
    server = find_server(connect, plan, observed)
    read = Read(POD, server_name(connect))
    if not _is_steady(connect, server) and not was_performed(observed, read):
        return ask(read)
    held = _held_by_policy(connect, server, plan, observed, policy)
    plan = plan if held is None else None

    named = connect.status.server.service_name or (plan.service["metadata"]["name"] if plan else "")
    adopting = adoptions(connect, named, observed)
    unadopted = _remaining(adopting, observed)
    if adopting and not isinstance(unadopted, Refusal):
        # A pass does not read the response to a patch, so continue in the next pass.
        return Decision(adopting, Wait(_SOON, "restored objects were adopted"))

    ledger = ledger_for(connect, server, plan, policy, now)
    current = plan is not None and ledger.fingerprint == plan.fingerprint
    # These are independent, so a refusal of one does not block the others.
    works = (
        unadopted,
        *((removal,) for removal in executor_removals(connect, server, observed)),
        server_work(connect, server, plan, ledger, observed, policy, now),
        service_work(connect, plan, current, observed) if plan else (),
    )
    left = [_remaining(work, observed) for work in works]
    steps = [step for work in left if not isinstance(work, Refusal) for step in work]
    if steps:
        return ask(*steps)

    refusal = next((work for work in left if isinstance(work, Refusal)), None)
    if held is not None:
        applied = held
    elif not is_successful(rendered):
        applied = Finding(False, "Invalid", str(rendered.failure()))
    else:
        applied = _applied(connect, refusal, current)
    if plan:
        ledger = with_service_keys(ledger, connect, plan, observed)
    ledger = structs.replace(ledger, annotations=dict(policy.annotations))
    ledger = idle.with_idle_time(ledger, observed.sampled, policy)
    if connect.defaults and ledger.server_uid != connect.status.ledger.server_uid:
        ledger = structs.replace(ledger, defaults=to_store(connect.defaults))
    admitted, checking = None, NOTHING
    if server:
        ledger, reading = with_cause(connect, server, ledger, observed, policy)
        ledger = with_executor_deaths(connect, server, ledger, observed)
        if plan and current and _is_running(server):
            admitted, checking = check_executors(connect, server, observed, policy, now)
        if reading.steps or checking.steps:
            return ask(*reading.steps, *checking.steps)
    status = _status(connect, server, plan, ledger, applied, observed, now)
    noted = with_condition(status.conditions, ANNOTATIONS_VALID, annotations_finding(policy), now)
    noted = with_condition(noted, EXECUTORS_ADMITTED, admitted, now)
    noted = with_condition(noted, VALUES_LITERAL, _shell_finding(connect), now)
    uncounted = idle.uncounted(connect, server, ledger, policy)
    noted = with_condition(noted, idle.IDLE_TIME_COUNTED, uncounted, now)
    status = structs.replace(status, conditions=noted)
    if held is not None and not ledger.server_uid:
        # The deadline does not count this wait.
        status = structs.replace(status, start_time=None)
    events = _events(connect.status, status, (*plan.warnings, *policy.warnings) if plan else ())
    wake = _wake(server, ledger, refusal, now)
    return together(Decision(_write(connect, status, events, now), wake), checking)


def _held_by_policy(
    connect: Connect,
    server: ServerPod | None,
    plan: ConnectPlan | None,
    observed: Observed,
    policy: Policy,
) -> Finding | None:
    """What `SpecApplied` says if the SparkPolicies forbid a server that is still to be made."""
    policies, ledger = observed.rules.policies, connect.status.ledger
    is_as_made = plan and ledger.fingerprint in ("", plan.fingerprint)
    if not policies or (is_live(server) and is_as_made):
        return None
    upcoming = with_server_defaults(connect, None, policies, policy.platform)
    plan = render_connect(upcoming, policy.platform).value_or(None)
    if not (problems := objections(upcoming, plan, policies, policy.platform)):
        return None
    is_bad = in_force(policies, policy.platform).faults
    reason = INVALID_POLICY if is_bad else BREACHED if ledger.server_uid else "Invalid"
    return Finding(False, reason, str(Invalid(problems)))


def _end(
    connect: Connect,
    observed: Observed,
    policy: Policy,
    now: datetime,
    state: str,
    why: Finding,
    ledger: ConnectLedger | None = None,
) -> Decision:
    read = Read(POD, server_name(connect))
    if not was_performed(observed, read):
        return ask(read)
    server = find_server(connect, None, observed)
    if server is None and find_pod(observed, read.name):
        return NOTHING
    old = connect.status
    conditions = with_condition(old.conditions, SERVER_POD_READY, why, now)
    conditions = with_condition(conditions, EXECUTORS_ADMITTED, None, now)
    conditions = with_condition(conditions, idle.IDLE_TIME_COUNTED, None, now)
    status = structs.replace(old, state=state, conditions=conditions, ledger=ledger or old.ledger)
    if server is None:
        status = structs.replace(
            status, server=ServerInfo(service_name=old.server.service_name), executors={}
        )
    expired = state == FAILED and conditions != old.conditions
    events = [RecordEvent("Warning", f"SparkConnect{why.reason}", why.message)] if expired else []
    record = _write(connect, status, events, now)
    if server is None:
        return Decision((*record, *executor_removals(connect, None, observed)), AtRest())
    meta = server.pod.meta
    removals: tuple[Step, ...]
    if is_terminating(meta):
        forced = force_if_overdue(meta, now, policy.force_delete_after)
        removals = (*executor_removals(connect, server, observed), *forced)
    else:
        # The resourceVersion protects a pod that has been orphaned since it was read.
        removals = (Delete(POD, meta.name, meta.uid, resource_version=meta.resource_version),)
    return Decision((*record, *removals), Wait(_POLL_SECONDS, "the server is stopping"))


def _is_steady(connect: Connect, server: ServerPod | None) -> bool:
    """Whether the cache shows the recorded server running. Anything else needs a live read."""
    recorded = connect.status.ledger.server_uid
    return server is not None and server.pod.meta.uid == recorded and _is_running(server)


def _is_running(server: ServerPod) -> bool:
    return server.phase == Phase.RUNNING and not is_terminating(server.pod.meta)


def _remaining(work: Work, observed: Observed) -> Work:
    """The steps that remain to be performed, or the failure to report in the status."""
    if isinstance(work, Refusal):
        return work
    left = next_steps(Decision(work, AtRest()), observed)
    is_reported = any(failure_to_report(observed, step) for step in work)
    return work if isinstance(left, Refusal) and not is_reported else left


def _applied(connect: Connect, refusal: Refusal | None, current: bool) -> Finding:
    if refusal:
        # 400 and 422 mean that the object itself is invalid, so only an edit can fix them.
        reason = "Invalid" if refusal.code in (400, 422) else "Refused"
        return Finding(False, reason, refusal.message)
    if current:
        return Finding(True, "Applied", "The server was made from this spec")
    message = (
        "The spec has changed since the server was made. To apply it, which ends every "
        f"session, delete pod {server_name(connect)}"
    )
    return Finding(False, "RestartNeeded", message)


def _shell_finding(connect: Connect) -> Finding | None:
    """This warns while the server runs, since its replacement would get different values."""
    found = shell_syntax(spec_of(connect))
    if not found:
        return None
    more = f" (and {len(found) - 1} more, which `stoker validate` lists)" * (len(found) > 1)
    return Finding(False, "ShellSyntax", f"{found[0]}{more}")


def _status(
    connect: Connect,
    server: ServerPod | None,
    plan: ConnectPlan | None,
    ledger: ConnectLedger,
    applied: Finding,
    observed: Observed,
    now: datetime,
) -> ConnectStatus:
    old = connect.status
    services = [meta.name for meta in services_of(connect, observed)]
    wanted = plan.service["metadata"]["name"] if plan else old.server.service_name
    service = wanted if wanted in services else ""
    why_not_ready = _why_not_ready(server, ledger) if server else applied.message
    readiness = (
        Finding(False, "ServerPodNotReady", f"Server pod is not ready: {why_not_ready}")
        if why_not_ready
        else Finding(True, "ServerPodReady", "Server pod is ready")
    )
    conditions = with_condition(old.conditions, SERVER_POD_READY, readiness, now)
    in_sets = [pod for pod in observed.pods if set_of(pod.meta) and not pod.gone]
    executors = [*executors_of(server.pod.meta.uid, observed), *in_sets] if server else []
    if readiness.holds and service:
        state = READY
    else:
        state = FAILED if applied.reason == "Invalid" else NOT_READY
    return structs.replace(
        old,
        state=state,
        server=ServerInfo(
            pod_name=server.pod.meta.name if server else "",
            pod_ip=server.pod.ip if server else "",
            service_name=service,
        ),
        executors=dict(Counter(pod.phase.lower() or "pending" for pod in executors)),
        conditions=with_condition(conditions, SPEC_APPLIED, applied, now),
        start_time=old.start_time or stamp(now),
        observed_generation=connect.meta.generation,
        ledger=ledger,
    )


def _why_not_ready(server: ServerPod, ledger: ConnectLedger) -> str:
    """Why the server is not ready; empty if it is."""
    pod = server.pod
    cause = (
        ": ".join(filter(None, (ledger.cause.class_, ledger.cause.message))) if ledger.cause else ""
    )
    if is_terminating(pod.meta):
        return "it is being deleted, and a new one starts once it has gone"
    if ledger.replace_at:
        end = container_of(pod, server.container).exit
        how = f"it exited with code {end.exit_code} ({end.reason})" if end else "it ended"
        due = f"it is due for replacement at {format_time(ledger.replace_at)}"
        return f"{pod.cause or how}{cause and f': {cause}'}; {due}"
    if pod.ready:
        return ""
    if pod.obstacle:
        return str(pod.obstacle)
    earlier = cause and f"; the previous server failed with {cause}"
    if server.phase == Phase.PENDING:
        return f"it is starting{earlier}"
    return unready_beside_spark(server) or f"it does not accept connections{earlier}"


def _write(
    connect: Connect, status: ConnectStatus, events: list[RecordEvent], now: datetime
) -> tuple[Step, ...]:
    if not is_stored(connect, status):
        status = structs.replace(status, last_update_time=stamp(now))
    return write_status(connect, status, events)


def _events(old: ConnectStatus, new: ConnectStatus, warnings: tuple[str, ...]) -> list[RecordEvent]:
    """The events for what has changed. The `warnings` are given when a new server starts."""
    events = []
    pod = new.server.pod_name
    conditions = {condition.type: condition for condition in new.conditions}
    if started := new.ledger.server_uid != old.ledger.server_uid:
        verb = "Replaced" if old.ledger.server_uid else "Started"
        events.append(RecordEvent("Normal", f"SparkConnectServer{verb}", f"{verb} server {pod}"))
    if new.state == READY and old.state != READY:
        events.append(RecordEvent("Normal", "SparkConnectReady", f"Server {pod} is ready"))
    if new.ledger.replace_at not in (None, old.ledger.replace_at):
        message = conditions[SERVER_POD_READY].message
        events.append(RecordEvent("Warning", "SparkConnectServerLost", message))
    applied = conditions[SPEC_APPLIED]
    if applied.reason != "Applied" and applied != find_condition(old.conditions, SPEC_APPLIED):
        events.append(RecordEvent("Warning", f"SparkConnect{applied.reason}", applied.message))
    unreadable = conditions.get(ANNOTATIONS_VALID)
    if unreadable and unreadable != find_condition(old.conditions, ANNOTATIONS_VALID):
        events.append(RecordEvent("Warning", unreadable.reason, unreadable.message))
    for_shell = conditions.get(VALUES_LITERAL)
    if for_shell and for_shell != find_condition(old.conditions, VALUES_LITERAL):
        events.append(RecordEvent("Warning", f"SparkConnect{for_shell.reason}", for_shell.message))
    refused = conditions.get(EXECUTORS_ADMITTED)
    if refused and not find_condition(old.conditions, EXECUTORS_ADMITTED):
        events.append(RecordEvent("Warning", f"SparkConnect{refused.reason}", refused.message))
    if started:
        events += (RecordEvent("Warning", "SubmissionWarning", text) for text in warnings)
    return events


def _wake(
    server: ServerPod | None, ledger: ConnectLedger, refusal: Refusal | None, now: datetime
) -> Wake:
    if refusal:
        return Wait(_POLL_SECONDS, "a request was refused")
    if server is None or _is_running(server):
        return AtRest()
    if ledger.replace_at and ledger.replace_at > now:
        left = seconds_between(now, ledger.replace_at)
        soonest = min(left, _POLL_SECONDS) if ledger.log_unread else left
        return wait(soonest, "the server has exited")
    return Wait(_POLL_SECONDS, "the server pod is not running")
