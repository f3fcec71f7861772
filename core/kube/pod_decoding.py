"""Reads a pod's JSON into a `Pod`, which keeps only what decisions need."""

from datetime import datetime

from msgspec import Struct, field, structs
from returns.result import Failure, Result, Success

from stoker.core.kube import labels
from stoker.core.kube.conditions import Condition
from stoker.core.kube.decoding import Document, Time, decode, decoded
from stoker.core.kube.kinds import Json
from stoker.core.kube.objects import Meta, compact, is_terminating, shared
from stoker.core.kube.pod_size import NO_RESOURCES, PodResources, Resources, requests_of
from stoker.core.kube.pods import DEFAULT_GRACE, Cause, Container, Exit, Pod
from stoker.core.kube.problems import Invalid
from stoker.core.kube.times import before

# A container that waits for one of these is on its way up.
_STARTING = ("", "ContainerCreating", "PodInitializing")
_SPARKS_FRAMES = ("\tat org.apache.", "\tat scala.", "\tat java.")
_TASKS_FRAME = "\tat org.apache.spark.executor.Executor$TaskRunner.run("
"""This one stays, since it tells a task's exception from the driver's."""
_LONGEST_LINE, _KEPT_END = 600, 2000
_UNREADY = ("ContainersNotReady", "ReadinessGatesNotReady")


class _Resources(Struct):
    limits: dict[str, str | float] | None = None
    requests: dict[str, str | float] | None = None


class _Probe(Struct):
    pass


class _ContainerSpec(Struct, frozen=True, rename="camel"):
    name: str
    resources: _Resources | None = None
    restart_policy: str | None = None
    liveness_probe: _Probe | None = None
    startup_probe: _Probe | None = None


class _Spec(Struct, frozen=True, rename="camel"):
    containers: tuple[_ContainerSpec, ...] = ()
    init_containers: tuple[_ContainerSpec, ...] = ()
    termination_grace_period_seconds: int = DEFAULT_GRACE
    resources: _Resources | None = None
    overhead: dict[str, str | float] | None = None
    host_network: bool = False


class _Running(Struct, rename="camel"):
    started_at: Time | None = None


class _State(Struct, frozen=True):
    waiting: Cause | None = None
    running: _Running | None = None
    terminated: Exit | None = None


class _ContainerStatus(Struct, rename="camel"):
    name: str
    state: _State = _State()
    last_state: _State = _State()
    started: bool | None = None


class _Status(Struct, frozen=True, rename="camel"):
    phase: str = ""
    reason: str = ""
    message: str = ""
    podIP: str = ""
    observed_generation: int = 0
    start_time: Time | None = None
    conditions: tuple[Condition, ...] = ()
    init_container_statuses: tuple[_ContainerStatus, ...] = ()
    container_statuses: tuple[_ContainerStatus, ...] = ()


class _Pod(Struct):
    metadata: Meta
    spec: _Spec | None = None
    status: _Status = _Status()


class _Notes(Struct):
    exit_exception: str = field(default="", name="spark.exit-exception")


class _AirflowLabels(Struct):
    spark_kubernetes_operator: str = ""
    already_checked: str = ""


class _StatusFields(Struct):
    containers: Json | None = field(default=None, name="f:containerStatuses")


class _Fields(Struct):
    status: _StatusFields = field(default_factory=_StatusFields, name="f:status")


class _Manager(Struct):
    time: Time | None = None
    fields: _Fields = field(default_factory=_Fields, name="fieldsV1")


class _MoreMetadata(Struct, rename="camel"):
    annotations: _Notes = field(default_factory=_Notes)
    labels: _AirflowLabels = field(default_factory=_AirflowLabels)
    managed_fields: tuple[_Manager, ...] = ()


class _Variable(Struct):
    name: str = ""


class _Environment(Struct):
    env: tuple[_Variable, ...] = ()


class _MoreSpec(Struct):
    containers: tuple[_Environment, ...] = ()


class _Ended(Struct):
    metadata: _MoreMetadata = field(default_factory=_MoreMetadata)
    spec: _MoreSpec = field(default_factory=_MoreSpec)


def decode_pod(document: Document) -> Result[Pod, Invalid]:
    """A pod from its JSON."""
    if isinstance(wire := decoded(document, _Pod), Invalid):
        return Failure(wire)
    return Success(_with_ending(_narrow(wire), document))


def _with_ending(pod: Pod, document: Document) -> Pod:
    """Few pods are drivers that have exited, so only those are read a second time."""
    exits = [each.exit.exit_code for each in pod.containers if each.exit]
    if not exits or pod.meta.labels.role == labels.EXECUTOR:
        return pod
    wire = decode(document, _Ended).value_or(_Ended())
    more = wire.metadata
    writes = (
        each.time for each in more.managed_fields if each.fields.status.containers is not None
    )
    # Airflow's operator always sets this variable, and its labels only if it may reattach.
    variables = (each.name for container in wire.spec.containers for each in container.env)
    of_airflow = more.labels.spark_kubernetes_operator or "SPARK_APPLICATION_NAME" in variables
    return structs.replace(
        pod,
        exit_exception=_brief(more.annotations.exit_exception) if any(exits) else "",
        reported_at=max(filter(None, writes), default=None) if is_terminating(pod.meta) else None,
        awaits_airflow=bool(of_airflow and not more.labels.already_checked),
    )


def _brief(trace: str) -> str:
    """It may have 64 KiB, and a cache holds many failed drivers. The root cause is at its end."""
    lines = (
        line
        for line in trace.split("\n")
        if not line.startswith(_SPARKS_FRAMES) or line.startswith(_TASKS_FRAME)
    )
    text = "\n".join(line[:_LONGEST_LINE] for line in lines)
    return text if len(text) <= 2 * _KEPT_END else f"{text[:_KEPT_END]}\n\n{text[-_KEPT_END:]}"


def _narrow(wire: _Pod) -> Pod:
    status, spec = wire.status, wire.spec or _Spec()
    specs = {container.name: container for container in spec.containers}
    limited = {name: c for name, c in specs.items() if c.resources and c.resources.limits}
    states = {container.name: container.state for container in status.container_statuses}
    conditions = {(c.type, c.status): Cause(c.reason, c.message) for c in status.conditions}
    inits = bool(status.init_container_statuses)
    unready = conditions.get(("Ready", "False")) if status.phase == "Running" else None
    return Pod(
        meta=compact(wire.metadata),
        phase=shared(status.phase),
        containers=tuple(
            _container(specs.get(name) or _ContainerSpec(name), states.get(name, _State()))
            for name in limited | states
        ),
        ready=("Ready", "True") in conditions,
        unready=unready.message if unready and unready.reason in _UNREADY else "",
        ip=status.podIP,
        host_network=spec.host_network,
        observed_generation=status.observed_generation,
        requests=requests_of(_pod_resources(spec)),
        start_time=status.start_time,
        cause=Cause(status.reason, status.message) if status.reason or status.message else None,
        obstacle=conditions.get(("PodScheduled", "False"))
        or (_failing_sidecar(spec, status) if inits else None)
        or _stuck_container(status),
        disruption=conditions.get(("DisruptionTarget", "True")),
        asked_to_stop=_asked_to_stop(wire.metadata, status),
        grace_seconds=spec.termination_grace_period_seconds,
        # The node controller turns `Ready` alone. A kubelet gives a reason, and turns both.
        unreachable=("Ready", "False") in conditions
        and conditions["Ready", "False"].reason not in _UNREADY
        and ("ContainersReady", "False") not in conditions,
        resize_pending=conditions.get(("PodResizePending", "True")),
        failed_init=_failed_init(spec, status) if inits else None,
        installed=_installed(status) if inits else "",
        awaited_init=_awaited_init(status) if inits else "",
        awaits_kubelet=("PodScheduled", "True") in conditions and _nothing_has_started(status),
    )


def _pod_resources(spec: _Spec) -> PodResources:
    inits = spec.init_containers
    return PodResources(
        tuple([_pairs(each.resources) for each in spec.containers]),
        tuple([(_pairs(each.resources), each.restart_policy == "Always") for each in inits]),
        _pairs(spec.resources),
        tuple(spec.overhead.items()) if spec.overhead else (),
    )


def _pairs(resources: _Resources | None) -> Resources:
    if resources is None:
        return NO_RESOURCES
    return tuple((resources.requests or {}).items()), tuple((resources.limits or {}).items())


def _sidecars(spec: _Spec) -> set[str]:
    return {c.name for c in spec.init_containers if c.restart_policy == "Always"}


def _failing_sidecar(spec: _Spec, status: _Status) -> Cause | None:
    """A native sidecar is restarted without end, and nothing after it starts until it has."""
    sidecars = _sidecars(spec)
    for each in status.init_container_statuses if status.phase == "Pending" else ():
        exit = each.state.terminated or each.last_state.terminated
        if exit and not each.started and each.name in sidecars:
            words = f"sidecar {each.name} keeps exiting with ExitCode: {exit.exit_code}"
            return Cause("CrashLoopBackOff", f"{words}, Reason: {exit.reason}")
    return None


def _installed(status: _Status) -> str:
    for each in status.init_container_statuses:
        exit = each.state.terminated
        if each.name == labels.PYTHON_CONTAINER and exit and not exit.exit_code:
            return str(shared(exit.message))
    return ""


def _awaited_init(status: _Status) -> str:
    running = [each.name for each in status.init_container_statuses if each.state.running]
    return running[-1] if running and status.phase == "Pending" else ""


def _failed_init(spec: _Spec, status: _Status) -> Container | None:
    sidecars = _sidecars(spec)
    for each in status.init_container_statuses:
        exit = each.state.terminated
        if exit and exit.exit_code and each.name not in sidecars:
            return _container(_ContainerSpec(each.name), each.state)
    return None


def _nothing_has_started(status: _Status) -> bool:
    return status.phase == "Pending" and not any(
        each.state.running or each.state.terminated
        for each in status.init_container_statuses + status.container_statuses
    )


def _asked_to_stop(meta: Meta, status: _Status) -> datetime | None:
    """A pod that has ended is deleted with no grace. An eviction sets its condition first."""
    if meta.deletion_timestamp is None:
        return None
    if grace := meta.deletion_grace_period_seconds:
        return before(meta.deletion_timestamp, grace)
    evictions = (c for c in status.conditions if (c.type, c.status) == ("DisruptionTarget", "True"))
    # A drain also evicts a pod that was deleted long ago, and that a finalizer holds.
    times = filter(None, (each.last_transition_time for each in evictions))
    return next((time for time in times if time <= meta.deletion_timestamp), None)


def _container(spec: _ContainerSpec, state: _State) -> Container:
    started = state.running or state.terminated
    limits = spec.resources.limits if spec.resources else None
    return Container(
        name=shared(spec.name),
        memory_limit=shared(str(limits.get("memory", ""))) if limits else "",
        probed=bool(spec.liveness_probe or spec.startup_probe),
        waiting=state.waiting is not None,
        started_at=started.started_at if started else None,
        exit=state.terminated,
    )


def _stuck_container(status: _Status) -> Cause | None:
    for container in status.init_container_statuses + status.container_statuses:
        waiting = container.state.waiting
        if waiting and waiting.reason not in _STARTING:
            # The message of a hook that failed has the hook's output.
            return Cause(waiting.reason) if waiting.reason == "PostStartHookError" else waiting
    return None
