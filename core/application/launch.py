"""Creating a run's objects: its PodGroup if it has one, the driver, then the rest.

Every step can be repeated. A pass that follows a crash finds the same names, recognises the
objects by owner and submission ID, and creates only what is missing.
"""

import re
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.application import Application
from stoker.core.api.status import DriverInfo, Made
from stoker.core.application.ownership import WATCHED
from stoker.core.application.teardown import poll_delay, waiting_for
from stoker.core.application.unrecorded_run import made_of
from stoker.core.effects.observed import (
    Observed,
    Refusal,
    find_pod,
    find_resource,
    refusal_of,
    was_performed,
    was_tried,
)
from stoker.core.effects.steps import Create, Decision, Delete, Read, Step, Wait, ask, create_of
from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION, INGRESS, POD, SERVICE, Json, Kind
from stoker.core.kube.objects import Meta, Resource, is_owned_by, is_terminating, with_controller
from stoker.core.kube.pods import Pod
from stoker.core.kube.times import seconds_between
from stoker.core.submission.plan import Attachment, Plan, WebUI

# The driver exists by then, so its status cannot wait long for a leftover to free a name.
NAME_PATIENCE = 10
_NOT_THE_JOBS_FAULT = re.compile(r'forbidden: (User "[^"]*" cannot create resource|not yet ready)')


class Launched(Struct, frozen=True, kw_only=True):
    """Everything exists that the run cannot do without."""

    driver: Pod
    info: DriverInfo
    made: tuple[Made, ...]
    warnings: tuple[str, ...]


class LaunchFailed(Struct, frozen=True):
    """The cluster will not have one of the run's objects. `made` is what it did take."""

    reason: str
    made: tuple[Made, ...] = ()


def launch(
    app: Application, observed: Observed, driver: Pod | None, plan: Plan, now: datetime
) -> Decision | Launched | LaunchFailed:
    """The next steps towards the plan, given its `unrecorded_driver`, or how it turned out."""
    steps: list[Step] = []
    placed: list[tuple[Attachment, Resource]] = []
    warnings = list(plan.warnings)
    due = [each for each in plan.attachments if driver or each.first]
    # In the order of their creation, so that a refusal finds all that came before it placed.
    for attachment in sorted(due, key=lambda each: not each.first):
        match _attach(app, observed, driver, attachment, now):
            case Resource() as resource:
                placed.append((attachment, resource))
            case LaunchFailed(reason) if attachment.optional:
                warnings.append(reason)
            case LaunchFailed(reason):
                return LaunchFailed(reason, _unwatched(placed))
            case Create() as create:
                steps.append(create)
            case Decision() as decision:
                return decision
    if steps:
        return ask(*steps)
    if driver is None:
        result = _create_driver(app, observed, plan, now)
        return (
            replace(result, made=_unwatched(placed)) if isinstance(result, LaunchFailed) else result
        )
    return Launched(
        driver=driver,
        info=_driver_info(driver.meta.name, plan.ui, [resource for _, resource in placed]),
        made=_unwatched(placed),
        warnings=tuple(warnings),
    )


def _create_driver(
    app: Application, observed: Observed, plan: Plan, now: datetime
) -> Decision | LaunchFailed:
    name = plan.driver["metadata"]["name"]
    create = create_of(POD, plan.driver, starts_run=True)
    if not was_tried(observed, create):
        return ask(create)
    refusal = refusal_of(observed, create)
    if refusal is None:
        return LaunchFailed(
            f"driver pod {name} lost Stoker's labels or owner to an admission webhook"
        )
    if _is_the_operators_problem(refusal):
        return ask(create)
    if refusal.reason != "AlreadyExists":
        return LaunchFailed(f"driver pod {name} was refused: {refusal.message}")
    if not was_performed(observed, Read(POD, name)):
        return ask(Read(POD, name))
    holder = find_pod(observed, name)
    if holder and not _is_leaving(holder.meta, APPLICATION, app.meta.name):
        return LaunchFailed(_taken(POD, name))
    since = app.status.ledger.stopped_at or app.meta.creation_timestamp
    blocker = holder.meta if holder else Meta(name=name)
    return Decision((), Wait(poll_delay(since, now), waiting_for("an earlier pod", [blocker])))


def _attach(
    app: Application, observed: Observed, driver: Pod | None, attachment: Attachment, now: datetime
) -> Resource | Create | LaunchFailed | Decision:
    kind, body = attachment.kind, attachment.body
    name = body["metadata"]["name"]
    owner_kind, owner = APPLICATION, app.meta
    if driver and attachment.owned_by_driver:
        owner_kind, owner = POD, driver.meta
        body = with_controller(body, POD, owner)
    create = create_of(kind, body)
    if not was_tried(observed, create):
        return create
    refusal = refusal_of(observed, create)
    if refusal and _is_the_operators_problem(refusal) and not attachment.optional:
        return create
    if refusal and refusal.reason != "AlreadyExists":
        return LaunchFailed(f"{kind.kind} {name} was refused: {refusal.message}")
    if refusal and not was_performed(observed, Read(kind, name)):
        return ask(Read(kind, name))
    found = find_resource(observed, kind, name)
    meta = found.meta if found else Meta(name=name)
    if found and _is_marked_as(meta, body) and is_owned_by(meta, owner.uid):
        return found
    stale = is_owned_by(meta, app.meta.uid)
    leaving = not found or stale or _is_leaving(meta, owner_kind, owner.name)
    late = driver and seconds_between(driver.meta.creation_timestamp or now, now) >= NAME_PATIENCE
    if not leaving or late:
        return LaunchFailed(_taken(kind, name))
    steps = (Delete(kind, name, meta.uid),) if stale else ()
    return Decision(steps, Wait(1, waiting_for(f"an earlier {kind.kind}", [meta])))


def _is_the_operators_problem(refusal: Refusal) -> bool:
    """An API server that has just started denies everyone, and so does a Role being replaced.

    That must not fail a job. Asking for the refused step again ends the pass with an event.
    """
    return _NOT_THE_JOBS_FAULT.search(refusal.message) is not None


def _is_marked_as(meta: Meta, body: Json) -> bool:
    """Whether the object was made for the same run or spec as `body`, and is staying."""
    wanted = body["metadata"].get("labels", {})
    return (
        meta.labels.submission_id == wanted.get(labels.SUBMISSION_ID, "")
        and meta.labels.fingerprint == wanted.get(labels.FINGERPRINT, "")
        and not is_terminating(meta)
    )


def _is_leaving(meta: Meta, owner_kind: Kind, owner_name: str) -> bool:
    """Names are unique, so an earlier owner of this name is gone, and its objects will follow."""
    return is_terminating(meta) or any(
        owner.kind == owner_kind.kind and owner.name == owner_name
        for owner in meta.owner_references
    )


def _taken(kind: Kind, name: str) -> str:
    return f"{kind.kind} {name} already exists and is not this run's; delete it or use another name"


def _unwatched(placed: list[tuple[Attachment, Resource]]) -> tuple[Made, ...]:
    """The status lists what no label selector would find again."""
    return tuple(
        made_of(attachment, resource)
        for attachment, resource in placed
        if not (resource.kind in WATCHED and resource.meta.labels.app_name)
        or attachment.owned_by_driver
    )


def _driver_info(pod_name: str, ui: WebUI, resources: list[Resource]) -> DriverInfo:
    by_name = {(resource.kind, resource.meta.name): resource for resource in resources}
    service = by_name.get((SERVICE, ui.service_name))
    if service is None:
        return DriverInfo(pod_name=pod_name)
    host = f"[{service.cluster_ip}]" if ":" in service.cluster_ip else service.cluster_ip
    routed = (INGRESS, ui.ingress_name) in by_name
    return DriverInfo(
        pod_name=pod_name,
        ui_service_name=ui.service_name,
        ui_address=f"{host}:{ui.port}",
        ui_port=ui.port,
        ui_ingress_name=ui.ingress_name if routed else "",
        ui_ingress_address=ui.ingress_address if routed else "",
    )
