"""The dashboard's pages: lists from the caller's cache, and each subject's details and links."""

from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from typing import Any, NoReturn

import anyio
import anyio.to_thread
import yaml
from aiohttp import web
from returns.pipeline import is_successful
from returns.result import Result, Success

from stoker.app.client.explaining import (
    OPERATOR_TIMEOUT,
    explain_listed,
    explain_one,
)
from stoker.app.client.session import CallFailed
from stoker.app.ui import recorded
from stoker.app.ui.notices import Notice
from stoker.app.ui.visit import Visit
from stoker.core.api.application import Application, state_of
from stoker.core.api.reports import Explanation
from stoker.core.api.status import ACTIVE
from stoker.core.application.reports.charts import executor_plot
from stoker.core.application.reports.links import Destination, NoWebUi, destination_of, links_of
from stoker.core.effects.observed import observed_of
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.events import Event
from stoker.core.kube.kinds import APPLICATION, SCHEDULE, Kind
from stoker.core.kube.selectors import parse_selector
from stoker.core.reports.masking import masked_manifest
from stoker.core.reports.overview import Choice, explain_status, overview_of
from stoker.core.subjects import KINDS

_NOWHERE = "No Spark UI"


async def list_page(kind: Kind, request: web.Request) -> web.Response:
    """The subjects of one kind. A kind with no template of its own gets that of applications."""
    visit, choice, values = await begin_list(request)
    cache, now = visit.cache, visit.now
    is_apps = kind == APPLICATION
    subjects = recorded.listed_applications(visit, choice, values) if is_apps else cache.subjects()
    overview = overview_of(kind, subjects, cache.around, choice, now)
    described = KINDS[kind]
    # The rows of applications show only their summaries.
    others = [row.subject for row in overview.rows.items if row.subject.kind == kind != APPLICATION]
    said = {each.meta.uid: described.explain(each, cache.around(each), (), now) for each in others}
    if kind == SCHEDULE:
        recorded.add_counts_of_runs(visit, others, values)
    templates = f"{described.nouns} apps"
    return visit.page(templates, kind=described, overview=overview, said=said, **values)


async def begin_list(request: web.Request) -> tuple[Visit, Choice, dict[str, Any]]:
    visit, query = Visit(request), request.query
    cache, namespace = visit.cache, visit.session.namespace or query.get("namespace", "").strip()
    misspelt = await _is_misspelt(visit, namespace)
    await cache.follow("" if misspelt else namespace)
    if cache.loading:
        raise Notice(202, "Loading", "Reading the cluster's applications.", passing=True)
    await cache.places.read(s for s in cache.subjects() if namespace in ("", s.meta.namespace))
    visit.stop_if_unchanged(cache.version)
    selector, sort = parse_selector(query.get("label", "")), query.get("sort", "")
    choice = Choice(
        search=query.get("q", ""),
        namespace=namespace,
        state=query.get("state", ""),
        selector=selector.value_or(()),
        unhealthy=bool(query.get("unhealthy")) and request.path == "/",
        sort=sort.removeprefix("-"),
        descending=sort.startswith("-"),
        page=visit.number("page") or 1,
    )
    unread = selector.swap().map("The label filter is not applied: {}".format).value_or("")
    known = {subject.meta.namespace for subject in cache.subjects()}
    namespaces = sorted(filter(None, {*known, *cache.namespaces, *cache.records().stored}))
    values = {
        "choice": choice,
        "scope": [namespace] if namespace else list(filter(None, cache.namespaces)),
        "namespaces": namespaces,
        "misspelt": misspelt,
        "similar": get_close_matches(namespace, namespaces, 1) if misspelt else [],
        "warnings": list(filter(None, (unread, *cache.gaps()))),
    }
    return visit, choice, values


async def _is_misspelt(visit: Visit, namespace: str) -> bool:
    """Whether the API server says that there is no such namespace."""
    if namespace and not any(each.meta.namespace == namespace for each in visit.cache.subjects()):
        with suppress(Notice), visit.contact.required():
            return await visit.session.lacks_namespace(namespace)
    return False


async def application_page(request: web.Request) -> web.Response:
    """Why it is in its state, and its runs, executors, events, log and manifest."""
    visit, app, values = await _begin_detail(request, APPLICATION)
    links = {each.number: each for each in links_of(app, visit.site.links, visit.now)}
    live, plot = state_of(app) in ACTIVE, executor_plot(app, visit.now)
    await recorded.add_advice(visit, app, values)
    return visit.page("app", links=links, live=live, plot=plot, **values)


async def schedule_page(request: web.Request) -> web.Response:
    """Its next tick and its recent runs."""
    visit, schedule, values = await _begin_detail(request, SCHEDULE)
    with visit.contact.required():
        runs = [] if values["warnings"] else await visit.session.around(schedule, APPLICATION)
    values |= await recorded.of_schedule(visit, schedule, runs, values["said"])
    return visit.page("schedule", runs={run.meta.name: run for run in runs}, **values)


async def detail_page(kind: Kind, request: web.Request) -> web.Response:
    """The page of any other kind: its state, facts, events and manifest."""
    visit, _, values = await _begin_detail(request, kind)
    return visit.page(f"{KINDS[kind].noun} detail", **values)


async def _begin_detail(request: web.Request, kind: Kind) -> tuple[Visit, Any, dict[str, Any]]:
    visit = Visit(request)
    subject = await recorded.subject_or_record(visit, kind)
    known = visit.cache.list_events(subject) if kind == APPLICATION else None
    places = visit.cache.places
    await places.read([subject, *visit.cache.around(subject).applications])
    visit.stop_if_unchanged(f"{subject.meta.resource_version}.{len(known or ())}.{places.changes}")
    links, warnings = visit.site.links, []
    try:
        with visit.contact.required():
            said, events = await _explained(visit, subject, known)
    except CallFailed as refused:
        if refused.code != 403:
            raise
        said, events = explain_status(subject, visit.now, links), []
        warnings.append(f"This shows only what the status says: {refused}")
    events.sort(key=lambda event: event.last_timestamp or visit.now)
    manifest = await anyio.to_thread.run_sync(_manifest_text, subject)
    values = {"subject": subject, "said": said, "events": events, "manifest": manifest}
    return visit, subject, values | {"warnings": warnings}


async def _explained(
    visit: Visit, subject: Any, known: list[Event] | None
) -> tuple[Explanation, list[Event]]:
    """Each list of pods or events scans the namespace, so prefer the cached ones."""
    session, links = visit.session, visit.site.links
    if known is not None:
        observed = visit.cache.around(subject)
        if said := await explain_listed(session, subject, observed, known, links):
            return said, known
    return await explain_one(session, subject, anyio.current_time() + OPERATOR_TIMEOUT, links)


def _manifest_text(subject: Subject) -> str:
    return yaml.safe_dump(masked_manifest(subject), sort_keys=False, allow_unicode=True, width=120)


async def spark_link(request: web.Request) -> web.Response:
    """A redirect to a port of its own on loopback, and to the run's route in a cluster."""
    visit = Visit(request)
    app = await recorded.subject_or_record(visit, APPLICATION)
    found = await _destination(visit, app)
    if not is_successful(found):
        why, soon = found.failure().why, found.failure().soon
        raise Notice(202, f"{_NOWHERE} yet", why, True) if soon else Notice(404, _NOWHERE, why)
    await redirect_to(visit, found.unwrap())


async def redirect_to(visit: Visit, destination: Destination) -> NoReturn:
    request, proxies = visit.request, visit.site.proxies
    if proxies and destination.upstream:
        holds = partial(_still_leads_to, visit, destination)
        port = await proxies.port_for(destination, str(request.rel_url), holds)
        raise web.HTTPFound(f"http://{request.url.host}:{port}{destination.path}")
    if destination.url:
        raise web.HTTPFound(destination.url)
    what = "driver" if destination.live else "history server"
    command = f"stoker ui {request.match_info['name']} -n {visit.session.namespace}"
    text = f"The {what} has no route from outside the cluster. `{command}` reaches it."
    raise Notice(404, _NOWHERE, text)


async def _destination(visit: Visit, app: Application) -> Result[Destination, NoWebUi]:
    observed = observed_of(await visit.session.driver_of(app))
    links, server = visit.site.links, visit.cache.api.server
    return destination_of(app, observed, visit.number("run"), links, server, visit.now)


async def _still_leads_to(visit: Visit, destination: Destination) -> bool:
    """A pod that has ended keeps its address, at which nothing answers, or another pod."""
    if not destination.live:
        return True
    try:
        return await _destination(visit, await visit.subject(APPLICATION)) == Success(destination)
    except (Notice, CallFailed):
        return False
