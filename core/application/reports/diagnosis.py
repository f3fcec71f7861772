"""Finds the common reasons why an application is stuck or has failed, each with its fix."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.annotations import SECRET_CONF
from stoker.core.api.application import Application, manifest_of, state_of
from stoker.core.api.causes import CauseClass, ExecutorDeaths, RunCause, cause_name, death_counts
from stoker.core.api.reports import Diagnosis
from stoker.core.api.status import (
    ACTIVE,
    PODS_READY,
    Outcome,
    State,
    Status,
    driver_container,
    executor_container,
)
from stoker.core.application import kueue
from stoker.core.application.executors.readiness import EXECUTORS_REFUSED, with_finding
from stoker.core.application.failures.driver_log.errors import executor_refusal_in
from stoker.core.application.failures.excerpts import excerpt
from stoker.core.application.failures.run_cause import cause_of_failure
from stoker.core.application.policy import Policy
from stoker.core.application.reports.admission import (
    QUOTA_NEEDS_LIMIT,
    limit_range_cure,
    quota_needing_a_limit,
)
from stoker.core.application.reports.cures import (
    OUT_OF_MEMORY,
    cure_for,
    cure_for_deaths,
    field_naming,
    image_of,
    known_causes_in,
    missing_objects_in,
)
from stoker.core.application.reports.logs import (
    dead_executor,
    log_in,
    log_reads,
    of_running_driver,
    shuffle_service_hint,
    why_executors_fail,
    with_logs,
)
from stoker.core.application.reports.stall_cures import cure_for_stall, of_stall
from stoker.core.application.retries.memory_growth import grew_after, has_grown_for
from stoker.core.application.starting.ownership import Owned, existing_pods, owned_by
from stoker.core.application.status.restore import AWAITING_STATUS, lacks_restored_status
from stoker.core.effects.observed import Observed
from stoker.core.effects.steps import ReadLog, list_events, step_key
from stoker.core.kube import labels
from stoker.core.kube.conditions import find_condition
from stoker.core.kube.decoding import decode
from stoker.core.kube.kinds import Json
from stoker.core.kube.objects import Meta
from stoker.core.kube.pods import Phase, Pod, has_ended, has_no_grace, is_held, phase_of, stays

_UNPULLABLE = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
_CONTAINER_OOM = (CauseClass.DRIVER_CONTAINER_OOM, CauseClass.EXECUTOR_CONTAINER_OOM)
_VAGUE = (
    CauseClass.DRIVER_FAILED,
    CauseClass.JVM_EXCEPTION,
    CauseClass.EXECUTORS_REFUSED,
    CauseClass.NOT_STARTED,
    CauseClass.NOT_READY,
    CauseClass.REFUSED,
)
"""If a known pattern matches the message of one of these, that more exact cause is shown."""
_BEFORE_EXECUTORS = (CauseClass.REFUSED, CauseClass.NOT_STARTED)
_JSON_NAMES = dict.fromkeys(map(str, _CONTAINER_OOM), OUT_OF_MEMORY) | {
    QUOTA_NEEDS_LIMIT: "QuotaExceeded"
}
_NOTHING_READ = Observed()
_GROWN_ALREADY = "Nothing yet: Stoker has raised that memory for the next run."
_GROWN_TOO_LITTLE = "Stoker had already raised it to this size, so choose a larger one."


def diagnose(
    app: Application,
    own: Owned,
    now: datetime,
    refusals: Sequence[str] = (),
    driver_log: str = "",
    observed: Observed = _NOTHING_READ,
) -> tuple[Diagnosis, ...]:
    """Each cause once, and first the one that ended the last run.

    `refusals` are those that the operator's events tell of. `observed` has what the user could
    read: the logs that `logs_to_explain` names, unless `driver_log` is given, and LimitRanges.
    """
    status, spec, quote = app.status, fields_of(manifest_of(app).spec), may_quote(app)
    log = driver_log or log_in(observed, own.driver, driver_container(status))
    pods = [with_finding(pod, status.ledger.pod_check) for pod in existing_pods(own)]
    said = [] if state_of(app) is State.COMPLETED else [status.application_state.error_message]
    live = state_of(app) in ACTIVE
    dead = dead_executor(own.executors, status.executor_deaths, executor_container(status))
    its_log = log_in(observed, dead, executor_container(status))
    failing = why_executors_fail(log, dead, its_log, app.meta, spec, quote)
    found = [
        *(
            _of_live_run(app, own, log, spec, observed)
            if live
            else _of_last_run(app, own, log, spec, observed)
        ),
        *of_deaths(status.executor_deaths, app.meta, spec),
        *_of_waiting(app),
        *(each for pod in pods for each in diagnose_pod(pod, app.meta, spec)),
        *of_stall(app),
        *_of_held_pods(app, pods),
        *_of_deletions([app.meta, *(p.meta for p in pods), *(r.meta for r in own.resources)], now),
        *_of_missing_objects(said, spec),
        *(
            each
            for text in refusals
            for each in of_refusal(text, labels.DRIVER, app.meta, spec, observed)
        ),
    ]
    return each_cause_once(with_executors_error(found, failing, spec))


def logs_to_explain(app: Application, observed: Observed) -> tuple[ReadLog, ...]:
    """The driver's log, and that of one dead executor if its pod was kept."""
    own, status = owned_by(app, observed), app.status
    spark = executor_container(status)
    dead = dead_executor(own.executors, status.executor_deaths, spark)
    return log_reads((own.driver, driver_container(status)), (dead, spark))


def may_quote(app: Application) -> bool:
    """Whether the job's own words may be shown. With `secret-conf`, they may hold a secret."""
    return not (SECRET_CONF in app.annotations or app.status.ledger.secret_conf)


def fields_of(spec: bytes) -> Json:
    """The spec in which a cure looks for the field to correct; empty if it cannot be read."""
    return decode(spec, Json).value_or({})


def each_cause_once(found: Iterable[Diagnosis]) -> tuple[Diagnosis, ...]:
    """The first diagnosis of each name."""
    first: dict[str, Diagnosis] = {}
    for each in found:
        first.setdefault(each.cause, each)
    return tuple(first.values())


def with_json_names(causes: Iterable[Diagnosis]) -> tuple[Diagnosis, ...]:
    """The causes as `explain -o json` names them. Scripts know some of them by an older name."""
    return each_cause_once(
        replace(each, cause=_JSON_NAMES.get(each.cause, each.cause)) for each in causes
    )


def other_names(cause: str, message: str) -> str:
    """More words by which a search finds a trouble: what `explain` calls it, in text and JSON."""
    if any(reason in message for reason in _UNPULLABLE):
        return "UnpullableImage"
    name = cause_name(cause)
    return f"{name} {OUT_OF_MEMORY}" if name in _CONTAINER_OOM else name


def _of_last_run(
    app: Application, own: Owned, log: str, spec: Json, observed: Observed
) -> list[Diagnosis]:
    """Only the error that ended the run counts. A log also has errors that Spark got over."""
    if state_of(app) is State.COMPLETED:
        return []
    run = app.status.runs[-1] if app.status.runs else None
    cause = run.cause if run else None
    # A cause with no exit code, such as an eviction, was not the job's own doing.
    if run and run.outcome is Outcome.FAILED and own.driver and (not cause or cause.exit_code):
        cause = cause_in_pod(cause, app.status, own.driver, log, may_quote(app))
    if run is None or cause is None:
        message = app.status.application_state.error_message
        return of_refusal(message, labels.DRIVER, app.meta, spec, observed)
    found = of_cause(cause, app.meta, spec, observed, bool(own.driver and not own.driver.gone))
    grown = app.status.ledger.grown
    if grown and grown.fingerprint == app.fingerprint and has_grown_for(grown, cause.class_):
        since = grew_after(grown, run, app.meta.name)
        cure = _GROWN_ALREADY if since else f"{found[0].cure} {_GROWN_TOO_LITTLE}"
        return [replace(found[0], cure=cure)]
    return found


def cause_in_pod(
    stored: RunCause | None, status: Status, driver: Pod, log: str, quote: bool
) -> RunCause | None:
    """The `stored` cause, found again as the operator finds it, but with the job's own words."""
    reads = log_reads((driver, driver_container(status)))
    observed = with_logs(_NOTHING_READ, dict.fromkeys(reads, log.encode()))
    if stored and stored.class_ is CauseClass.DRIVER_CONTAINER_OOM:
        # The operator found no other reason for the kill in the pod's events.
        events = step_key(list_events(driver.meta))
        observed = replace(observed, performed={**observed.performed, events: None})
    policy = Policy(quote_errors=True, secret_conf=not quote)
    found = cause_of_failure(status, driver, False, observed, policy)
    if not (isinstance(found, RunCause) and found.exit_code and found.message):
        return stored
    # The operator may not have had the log, or may be of a release that kept no causes.
    if stored is None or stored.class_ is CauseClass.DRIVER_FAILED:
        return found
    # A container that could not be started has no log, but its pod has the runtime's words.
    has_words = log or found.class_ is CauseClass.BAD_COMMAND
    return found if has_words and found.class_ is not CauseClass.DRIVER_FAILED else stored


def of_cause(
    cause: RunCause, subject: Meta, spec: Json, observed: Observed, pod_exists: bool
) -> list[Diagnosis]:
    """A failed driver's cause with its cure, or a more exact cause that its message shows."""
    if cause.class_ in _VAGUE:
        role = labels.DRIVER if cause.class_ in _BEFORE_EXECUTORS else labels.EXECUTOR
        exact = of_refusal(cause.message, role, subject, spec, observed)
        if exact := exact or list(_of_missing_objects([cause.message], spec)):
            return exact
    cure = cure_for(cause, subject, spec, pod_exists=pod_exists)
    if cause.class_ is CauseClass.STALLED:
        cure = f"{cure_for_stall(cause.reason, subject, is_live=False)} {cure}".strip()
    return [Diagnosis(cause.class_.value, cause.message, cure)]


def of_refusal(
    text: str, role: str, subject: Meta, spec: Json, observed: Observed
) -> list[Diagnosis]:
    """The causes in a text that may quote why the API server refused a pod of this role."""
    # The queue tries an executor's pod before the driver exists.
    role = labels.EXECUTOR if f"{labels.EXECUTOR} pod was refused: " in text else role
    if cure := limit_range_cure(text, role, subject.namespace, spec, observed):
        cause = EXECUTORS_REFUSED if role == labels.EXECUTOR else CauseClass.REFUSED.value
        return [Diagnosis(cause, text, cure)]
    quota = quota_needing_a_limit(text, role)
    return [quota] if quota else list(_of_texts([text], subject))


def _of_live_run(
    app: Application, own: Owned, log: str, spec: Json, observed: Observed
) -> Iterator[Diagnosis]:
    status, quote, driver = app.status, may_quote(app), own.driver
    requested, counts = status.ledger.requested, status.executors
    if driver and phase_of(driver, driver_container(status)) is Phase.RUNNING:
        lacks_executors = bool(requested.executors and not status.executor_state)
        yield from of_running_driver(log, lacks_executors, app.meta, spec, quote)
        yield from of_unready_driver(driver, app.meta)
    ready = find_condition(status.conditions, PODS_READY)
    short = bool(ready and ready.status != "True")
    probed = ready.message if ready and ready.reason == EXECUTORS_REFUSED else ""
    if not probed:
        message = status.application_state.error_message
        yield from of_refusal(message, labels.DRIVER, app.meta, spec, observed)
    # Once all executors are there, an error about them in the log is one that Spark got over.
    if short or counts.running + counts.pending < requested.most:
        yield from of_missing_executors(
            log if quote else "", probed, app.meta, spec, observed, short
        )


def of_missing_executors(
    log: str, probed: str, subject: Meta, spec: Json, observed: Observed, short: bool
) -> list[Diagnosis]:
    """`probed` is the refusal of a dry run. `short` says that the job lacks its minimum."""
    refusal = executor_refusal_in(log) or probed
    exact = of_refusal(refusal, labels.EXECUTOR, subject, spec, observed)
    if refusal and short and not exact:
        cure = cure_for(RunCause(class_=CauseClass.EXECUTORS_REFUSED), subject, spec)
        return [Diagnosis(EXECUTORS_REFUSED, refusal, cure)]
    quota = quota_needing_a_limit(log, labels.EXECUTOR)
    return exact or ([quota] if quota else list(_of_texts([log], subject)))


def of_unready_driver(driver: Pod, subject: Meta) -> Iterator[Diagnosis]:
    """A Service has no address for a pod that is not Ready, even if only a sidecar is at fault."""
    if driver.unready and stays(driver):
        yield Diagnosis(
            "DriverNotReady",
            f"pod {driver.meta.name} is not Ready, so nothing can reach it through its Service: "
            + excerpt(driver.unready),
            "Unless it is still starting, fix that container or its readinessProbe. "
            f"`kubectl describe pod -n {subject.namespace} {driver.meta.name}` says why.",
        )


def of_deaths(deaths: ExecutorDeaths | None, subject: Meta, spec: Json) -> Iterator[Diagnosis]:
    """One cause for each way in which executors died, the commonest first."""
    latest = {each.class_: each for each in deaths.samples} if deaths else {}
    for how, count in death_counts(deaths).most_common():
        sample = f", such as {latest[how].pod}: {latest[how].message}" if how in latest else ""
        evidence = f"{count} of the run's executors died this way{sample}"
        yield Diagnosis(cause_name(how), evidence, cure_for_deaths(how, sample, subject, spec))


def with_executors_error(
    causes: Iterable[Diagnosis], error: Diagnosis | None, spec: Json
) -> Iterator[Diagnosis]:
    """The causes, in which the one that says only that executors fail also says why."""
    for each in causes:
        if each.cause != CauseClass.EXECUTORS_FAILED:
            yield each
        elif error:
            told = error.evidence in each.evidence
            yield replace(error, evidence=each.evidence + f"; {error.evidence}" * (not told))
        else:
            yield replace(each, cure=shuffle_service_hint(spec) + each.cure)


def _of_waiting(app: Application) -> Iterator[Diagnosis]:
    if lacks_restored_status(app):
        yield Diagnosis(
            AWAITING_STATUS,
            f"it has the label {labels.RESTORE_NAME} and no status",
            "Restore it with its status (Velero's --status-include-resources), or run it again "
            f"with `stoker rerun -n {app.meta.namespace} {app.meta.name}`.",
        )
    if kueue.awaits_admission(app):
        yield Diagnosis(
            "WaitingForKueue",
            f"Kueue has not admitted it from queue {kueue.queue_of(app)}",
            f"`kubectl describe workloads -n {app.meta.namespace}` says why; usually the "
            "ClusterQueue has no quota left.",
        )


def diagnose_pod(pod: Pod, subject: Meta, spec: Json) -> Iterator[Diagnosis]:
    """What keeps one pod from running."""
    role, obstacle = pod.meta.labels.role, pod.obstacle
    evidence = f"{role} {pod.meta.name}: {obstacle}"
    if obstacle and obstacle.reason in _UNPULLABLE:
        image = image_of(spec, role)
        cure = f"Check {image} for a typing mistake, and spec.imagePullSecrets for the registry."
        yield Diagnosis("UnpullableImage", evidence, cure)
    elif missing := list(_of_missing_objects([evidence], spec)):
        yield from missing
    elif obstacle and obstacle.reason == "Unschedulable":
        cure = (
            f"Change spec.{role}'s nodeSelector, affinity, tolerations, claims or size, or add "
            "a node that fits."
        )
        yield Diagnosis("Unschedulable", evidence, cure)
    elif obstacle:
        cure = f"See `kubectl describe pod -n {subject.namespace} {pod.meta.name}`."
        yield Diagnosis("PodCannotStart", evidence, cure)
    if pod.unreachable and not has_ended(pod):
        cure = "See `kubectl get nodes`. Kubernetes evicts its pods after five minutes."
        yield Diagnosis(
            "NodeNotReady", f"the node of {role} {pod.meta.name} has stopped reporting", cure
        )
    for container in pod.containers:
        if container.exit:
            yield from _of_texts([f"{role} {pod.meta.name}: {container.exit.reason}"], subject)


def _of_held_pods(app: Application, pods: list[Pod]) -> Iterator[Diagnosis]:
    for pod in pods:
        if is_held(pod) and has_no_grace(pod):
            yield Diagnosis(
                "HeldByStoker",
                f"pod {pod.meta.name} is deleted, but the finalizer {labels.RUN_TRACKING} holds it "
                "until the operator has recorded how its run ended",
                "Start the operator, or give it back its rights in this namespace. If it is gone "
                f"for good, run `stoker release -n {app.meta.namespace} pod/{pod.meta.name}`.",
            )


def _of_deletions(objects: list[Meta], now: datetime) -> Iterator[Diagnosis]:
    namespace = objects[0].namespace
    for meta in objects:
        others = [each for each in meta.finalizers if each != labels.RUN_TRACKING]
        if meta.deletion_timestamp and others:
            yield Diagnosis(
                "BlockedByFinalizer",
                f"{meta.name} is being deleted, but is held by {', '.join(others)}",
                "Repair the controller that owns the finalizer. If it is gone for good, remove "
                f"metadata.finalizers with `kubectl edit -n {namespace}`.",
            )
        elif meta.deletion_grace_period_seconds and (meta.deletion_timestamp or now) < now:
            yield Diagnosis(
                "StuckTerminating",
                f"{meta.name} has outlasted its grace period, as pods on a dead node do",
                "Once sure that the node is down, delete it or the pod with --force, or run the "
                "operator with --force-delete-after.",
            )


def _of_texts(texts: Sequence[str], subject: Meta) -> Iterator[Diagnosis]:
    for cause, words, cure in known_causes_in(texts):
        if cause == OUT_OF_MEMORY:
            # Stoker's own messages begin with the role. A driver's log means an executor.
            of_driver, of_executor = _CONTAINER_OOM
            cause = (of_driver if words.startswith(labels.DRIVER) else of_executor).value
        yield Diagnosis(
            cause, words, cure.replace("resourcequota`", f"resourcequota -n {subject.namespace}`")
        )


def _of_missing_objects(texts: Sequence[str], spec: Json) -> Iterator[Diagnosis]:
    for kind, name, key, words in missing_objects_in(texts):
        if key:
            field = field_naming(spec, key, "keyref")
            cure = f"Add the key {key} to the {kind} {name}, or correct {field}."
        else:
            cure = f"Create the {kind} {name}, or correct {field_naming(spec, name, kind.lower())}."
        yield Diagnosis(f"Missing{kind}", words, cure)
