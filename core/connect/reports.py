"""What people are told about a Connect server."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from msgspec import Struct

from stoker.core.api.reports import LATE_AFTER, LOOP, SHOWN_EVENTS, Explanation, Fact, Sign, Trouble
from stoker.core.application.failures.exits import failing_container
from stoker.core.application.policy import Policy, annotated
from stoker.core.application.reports.troubles import executors_dying
from stoker.core.application.stopping.run_deadline import run_deadline
from stoker.core.connect.conf import CONNECT_PORT_KEY
from stoker.core.connect.diagnosis import diagnose_server
from stoker.core.connect.failures import EXECUTORS_ADMITTED
from stoker.core.connect.lifecycle import SERVER_POD_READY, SPEC_APPLIED
from stoker.core.connect.resource import FAILED, Connect, server_name
from stoker.core.connect.service import connect_port
from stoker.core.effects.observed import Observed
from stoker.core.kube import labels
from stoker.core.kube.conditions import Condition, find_condition
from stoker.core.kube.decoding import decode
from stoker.core.kube.events import Event
from stoker.core.kube.pods import Pod, spark_container_name
from stoker.core.kube.times import format_duration, format_time, seconds_between
from stoker.core.submission.spark.settings import PORT

_TOLD = (SERVER_POD_READY, EXECUTORS_ADMITTED)
"""The conditions that the explanation gives as its `why` or as a cause."""


class ServerExplanation(Explanation, frozen=True, kw_only=True):
    """What `stoker explain` prints for a SparkConnect."""

    address: str
    executors: Mapping[str, int]
    warnings: tuple[Condition, ...]

    def facts(self) -> Iterator[Fact]:
        yield from (("Warning", warning.message) for warning in self.warnings)
        yield "Next", self.next
        yield "Address", self.address or "none yet"
        counts = (f"{count} {phase}" for phase, count in self.executors.items())
        yield "Executors", ", ".join(counts) or "none"


class _Conf(Struct, rename="camel"):
    spark_conf: dict[str, str] = {}


def explain_server(
    connect: Connect, observed: Observed, events: Sequence[Event], now: datetime
) -> ServerExplanation:
    """`observed` may have the logs that `logs_to_explain` names."""
    status = connect.status
    ready = find_condition(status.conditions, SERVER_POD_READY)
    replaced = status.ledger.replace_at
    return ServerExplanation(
        name=connect.meta.name,
        namespace=connect.meta.namespace,
        state=status.state or "New",
        why=ready.message if ready else "the operator has not taken it yet",
        next=f"a new server at {format_time(replaced)}" if replaced else _end_of(connect),
        causes=diagnose_server(connect, observed),
        events=tuple(events[-SHOWN_EVENTS:]),
        address=address_of(connect),
        executors=status.executors,
        warnings=tuple(c for c in status.conditions if c.status == "False" and c.type not in _TOLD),
    )


def _end_of(connect: Connect) -> str:
    """Only the annotations are known here, and not the operator's flags."""
    policy = annotated(connect.annotations, Policy())
    deadline, idle = run_deadline(connect.status.start_time, policy), policy.idle_timeout
    ends = [f"at {format_time(deadline)}, its run-deadline"] if deadline else []
    ends += [f"after {format_duration(idle)} with no job, its idle-timeout"] if idle else []
    if ends and connect.status.state != FAILED:
        return f"it is ended {', or '.join(ends)}"
    return "nothing until a pod or the manifest changes"


def address_of(connect: Connect) -> str:
    """Where clients in the cluster connect; empty while it has no Service."""
    service = connect.status.server.service_name
    conf = decode(connect.spec, _Conf).value_or(_Conf()).spark_conf
    has_port = CONNECT_PORT_KEY in conf and PORT.accepts(conf[CONNECT_PORT_KEY])
    port = connect_port(conf if has_port else {})
    return service and f"sc://{service}.{connect.meta.namespace}.svc:{port}"


def server_trouble(connect: Connect, now: datetime) -> Trouble | None:
    """The gravest trouble that the status shows."""
    status = connect.status
    ready = find_condition(status.conditions, SERVER_POD_READY)
    applied = find_condition(status.conditions, SPEC_APPLIED)
    if ready is None:
        return None
    if ready.status == "True":
        if refused := find_condition(status.conditions, EXECUTORS_ADMITTED):
            return Trouble(Sign.BLOCKED, refused.reason, refused.message)
        return executors_dying(status.ledger.executor_deaths, status.ledger.last_death, now)
    if status.state == FAILED:
        invalid = applied and applied.reason == "Invalid"
        return Trouble(Sign.FAILED, "Invalid" if invalid else ready.reason, ready.message)
    if status.ledger.failures >= LOOP:
        cause = status.ledger.cause
        return Trouble(
            Sign.CRASH_LOOP, cause.class_.value if cause else ready.reason, ready.message
        )
    late = seconds_between(ready.last_transition_time or now, now) >= LATE_AFTER
    return Trouble(Sign.BLOCKED, ready.reason, ready.message) if late else None


def server_log_source(
    connect: Connect, pods: Iterable[Pod], executor: int | None
) -> tuple[Pod, str] | None:
    """The server, or its executor of this ID, with the container to read."""
    for pod in pods:
        is_server = pod.meta.name == server_name(connect)
        if is_server if executor is None else pod.meta.labels.executor_id == str(executor):
            usual = labels.DRIVER_CONTAINER if is_server else labels.EXECUTOR_CONTAINER
            return pod, failing_container(pod, spark_container_name(pod, usual)).name
    return None
