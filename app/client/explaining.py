"""Gathers what `explain` needs: for one subject by live reads, and for all from a few lists."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import anyio
from msgspec.structs import replace

from stoker.app.client.listing import list_all
from stoker.app.client.queue_places import QueuePlaces
from stoker.app.client.records import explain_recorded, read_records, with_histories
from stoker.app.client.session import POLL, CallFailed, ClientError, NotFound, Session
from stoker.core.api.application import Application
from stoker.core.api.link_formats import LinkFormats
from stoker.core.api.reports import Diagnosis, Explanation
from stoker.core.application.embedding import decider
from stoker.core.application.policy import recorded_flags
from stoker.core.application.reports.admission import needs_limit_ranges
from stoker.core.application.reports.diagnosis import diagnose
from stoker.core.application.reports.explain import (
    NO_FORMATS,
    decision_from_lists,
    explain,
    is_due,
    reads_first,
)
from stoker.core.application.reports.logs import with_logs
from stoker.core.application.starting.ownership import owned_by
from stoker.core.effects.http import LOG_LINES, path_of
from stoker.core.effects.observed import Observed, decode_as, observed_of
from stoker.core.effects.passes import Pass
from stoker.core.effects.steps import Decision, Read, ReadAll, ReadLog
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.decoding import decode
from stoker.core.kube.events import Event, plain_event
from stoker.core.kube.kinds import APPLICATION, EVENT, INGRESS, LEASE, LIMIT_RANGE, POD, SERVICE
from stoker.core.kube.leases import OPERATOR, Lease
from stoker.core.reports.deleted import deleted_applications
from stoker.core.subjects import KINDS, Key, key_of, kinds_meant

OPERATOR_TIMEOUT = 3.0
"""Seconds that an operator is given to take a step that is due."""
_READ_TIMEOUT = 10
"""Seconds for a read that only adds detail. A dead node never sends a log."""
_MOST_AWAITED = 20
"""With more steps than this due, the operator is behind or away, and is not waited for."""


async def explain_named(
    session: Session, name: str, links: LinkFormats = NO_FORMATS
) -> dict[Key, Explanation]:
    """The subjects of that name, or else the last application in each record that had it."""
    try:
        subjects = await session.subjects(name)
        deadline = anyio.current_time() + OPERATOR_TIMEOUT
        said = {key_of(s): (await explain_one(session, s, deadline, links))[0] for s in subjects}
        return await with_histories(session, subjects, said)
    except NotFound as missing:
        kinds, bare = kinds_meant(name)
        if APPLICATION not in kinds or not bare:
            raise
        records = await read_records(session)
        apps = {
            key_of(a): a for a in deleted_applications(records, (), datetime.now(UTC), name=bare)
        }
        if not apps:
            raise NotFound(". ".join((str(missing), *records.unread.values()))) from missing
        return {key: await explain_recorded(session, a, records, links) for key, a in apps.items()}


async def explain_one(
    session: Session, subject: Subject, deadline: float, links: LinkFormats = NO_FORMATS
) -> tuple[Explanation, list[Event]]:
    """The explanation from live reads, and all of the subject's events."""
    if isinstance(subject, Application):
        return await _explain_application(session, subject, deadline, links)
    kind = KINDS[subject.kind]
    lists = (await session.around(subject, k) for k in (POD, APPLICATION) if k in kind.observes)
    around = [each async for some in lists for each in some]
    events = await _list_events(session, subject)
    observed = observed_of(around)
    if run := kind.failed_run(subject, observed):
        # Not everyone who may see a schedule may see its pods.
        with suppress(CallFailed):
            observed = observed_of([*around, *await session.around(run, POD)])
    observed = await _with_evidence(session, run or subject, observed)
    await (places := QueuePlaces(session)).read(observed.applications)
    observed = places.add_to(observed, subject.meta.namespace)
    return kind.explain(subject, observed, events, datetime.now(UTC)), events


async def causes_of(session: Session, app: Application) -> tuple[Diagnosis, ...]:
    """The causes that `explain` gives for a failed application, even one that has been deleted."""
    observed = Observed()
    with anyio.move_on_after(_READ_TIMEOUT), suppress(ClientError):
        observed = observed_of(await session.around(app, POD))
    observed = await _with_evidence(session, app, observed)
    return diagnose(app, owned_by(app, observed), datetime.now(UTC), observed=observed)


async def explain_all(session: Session, links: LinkFormats = NO_FORMATS) -> dict[Key, Explanation]:
    """Every subject's explanation. No log is read, since each status has its run's cause."""
    found = await list_all(session, "", POD, SERVICE, INGRESS, EVENT)
    if not found.subjects:
        raise ClientError(f"no SparkApplication exists in {session.where}")
    said: dict[Key, Explanation] = {}
    due: list[Application] = []
    leases: list[Lease] | None = None
    with session.progress("Explaining", len(found.subjects)) as advance:
        for subject in found.subjects:
            observed, now = found.around(subject), datetime.now(UTC)
            events = list(map(plain_event, found.events.get(subject.meta.uid, ())))
            if isinstance(subject, Application):
                decision = decision_from_lists(subject, observed, now)
                if leases is None and is_due(subject, decision):
                    leases = await _leases(session)
                if is_due(subject, decision, observed):
                    due.append(subject)
                said[key_of(subject)] = explain(
                    subject, observed, decision, events, "", now, leases or (), links
                )
            else:
                said[key_of(subject)] = KINDS[subject.kind].explain(subject, observed, events, now)
            advance(1)

    async def look_again(app: Application) -> None:
        # The lists were not made at one moment, and it may have been deleted since.
        with suppress(ClientError):
            app = await session.again(app)
            said[key_of(app)], _ = await explain_one(session, app, deadline, links)

    deadline = anyio.current_time() + POLL
    async with anyio.create_task_group() as looks:
        for app in due if len(due) <= _MOST_AWAITED else ():
            looks.start_soon(look_again, app)
    return await with_histories(session, found.subjects, said)


async def _list_events(session: Session, subject: Subject) -> list[Event]:
    query = {"fieldSelector": f"involvedObject.uid={subject.meta.uid}"}
    return await session.find(EVENT, subject.meta.namespace, query, lambda raw: decode(raw, Event))


async def _explain_application(
    session: Session, app: Application, deadline: float, links: LinkFormats
) -> tuple[Explanation, list[Event]]:
    """Wait until the operator has taken the steps that are due, but not past the deadline."""
    places = QueuePlaces(session)
    observed, decision = await _dry_pass(session, app, places)
    while is_due(app, decision, observed) and anyio.current_time() < deadline:
        await anyio.sleep(POLL)
        app = await session.again(app)
        observed, decision = await _dry_pass(session, app, places)
    events = await _list_events(session, app)
    observed = await _with_evidence(session, app, observed)
    leases = await _leases(session) if is_due(app, decision) else []
    return explain(app, observed, decision, events, "", datetime.now(UTC), leases, links), events


async def explain_listed(
    session: Session, app: Application, observed: Observed, events: list[Event], links: LinkFormats
) -> Explanation | None:
    """Explain from cached objects and the log. None if a step is due, which needs live reads."""
    now = datetime.now(UTC)
    decision = decision_from_lists(app, observed, now)
    if is_due(app, decision, observed):
        return None
    observed = await _with_evidence(session, app, observed)
    return explain(app, observed, decision, events, "", now, (), links)


async def _with_evidence(session: Session, subject: Subject, observed: Observed) -> Observed:
    """Adds the logs and LimitRanges that a diagnosis needs, as far as the user may read them."""
    kind, namespace = KINDS[subject.kind], subject.meta.namespace
    logs: dict[ReadLog, bytes] = {}
    for read in kind.logs_to_explain(subject, observed):
        path = path_of(POD, namespace, read.name, "log")
        query = {"container": read.container, "tailLines": str(LOG_LINES)}
        response = await session.api.request("GET", path, query=query, timeout=_READ_TIMEOUT)
        logs[read] = response.body if response.ok else b""
    observed = with_logs(observed, logs)
    if needs_limit_ranges(kind.explain(subject, observed, (), datetime.now(UTC)).causes):
        with suppress(ClientError):
            found = await session.find(LIMIT_RANGE, namespace, {}, partial(decode_as, LIMIT_RANGE))
            return replace(observed, resources=(*observed.resources, *found))
    return observed


async def _leases(session: Session) -> list[Lease]:
    with suppress(ClientError):
        query = {"labelSelector": OPERATOR}
        return await session.find(LEASE, "", query, lambda raw: decode(raw, Lease))
    return []


async def _dry_pass(
    session: Session, app: Application, places: QueuePlaces
) -> tuple[Observed, Decision]:
    decide, namespace = reads_first(decider(recorded_flags(app.status))), app.meta.namespace
    await places.read([app])
    # A pass lists the application's objects only if it is given none, so add the places later.
    this = Pass.begin(
        lambda app, observed, now: decide(app, places.add_to(observed, namespace), now),
        app,
        datetime.now(UTC),
    )
    while isinstance(this.step, Read | ReadAll) and (request := this.next_request()):
        query = {
            **(request.query or {}),
            **(session.freshness if isinstance(this.step, ReadAll) else {}),
        }
        response = await session.api.request(
            request.method, request.path, query=query, timeout=request.timeout
        )
        this = this.receive(response.code, response.body, datetime.now(UTC))
    if this.failure:
        raise CallFailed(this.failure.message, this.failure.code)
    return places.add_to(this.observed, namespace), this.decision
