"""One request for a page: whose it is, and the Jinja template that answers it, escaped."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import Struct

from stoker.app.client.session import FROM_WATCH_CACHE, Session
from stoker.app.ui import record_paths
from stoker.app.ui.notices import Notice
from stoker.app.ui.spark_proxy import SparkProxies
from stoker.app.ui.user_cache import UserCache
from stoker.core.api.causes import cause_name, format_deaths
from stoker.core.api.link_formats import LinkFormats
from stoker.core.api.usage import Usage, format_hours, format_usage, lines_to_paste
from stoker.core.application.job_name import job_name
from stoker.core.application.reports import charts
from stoker.core.application.reports.tasks import format_stages, format_tasks
from stoker.core.application.status.status_updates import why_run_ended
from stoker.core.effects.http import path_of
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.kinds import Kind
from stoker.core.kube.times import format_age, format_duration, format_time, seconds_between
from stoker.core.reports.deleted import DeletedApplication
from stoker.core.reports.severity import severity_of, severity_of_trouble
from stoker.core.reports.usage_totals import OTHER_JOBS
from stoker.core.reports.waste import ABOUT_WASTE
from stoker.core.schedule.backfill_request import format_backfill
from stoker.core.schedule.reports import duration_of, slowdown_of
from stoker.core.subjects import KINDS

_VERSION = "Stoker-Version"
_AGES_AFTER = 10
"""Seconds after which a page is made anew though nothing has changed, for its ages and events."""


class Site(Struct, frozen=True, kw_only=True):
    """What differs between a dashboard on loopback and a shared one."""

    cache_for: Callable[[web.Request], UserCache]
    """It raises for a request that may not be answered."""
    links: LinkFormats
    proxies: SparkProxies | None = None


SITE = web.AppKey("site", Site)


class Visit:
    """The constructor checks the caller's token, and raises if the request is not allowed."""

    def __init__(self, request: web.Request) -> None:
        self.request, self.site = request, request.app[SITE]
        self.cache = self.site.cache_for(request)
        self.session = Session(self.cache.api, request.match_info.get("namespace", ""))
        # A list that the API server answers from etcd reads every object in the namespace.
        self.session.freshness = FROM_WATCH_CACHE
        self.contact = self.cache.contact
        self.contact.visited()
        self._began, self._version = datetime.now(UTC), ""

    @property
    def now(self) -> datetime:
        """Ages and usage stand still while the API server is lost."""
        return (self.contact.lost and self.contact.heard_at) or self._began

    async def subject(self, kind: Kind) -> Any:
        """The object that the path names, as it is now."""
        namespace, name = self.session.namespace, self.request.match_info["name"]
        with self.contact.required():
            found = await self.session.get(path_of(kind, namespace, name))
        if found is None:
            text = (
                f"There is no {kind.kind} {name} in namespace {namespace}. "
                "It may have been deleted, by a person or by its time to live."
            )
            raise Notice(404, "Deleted, or never there", text, passing=True)
        return KINDS[kind].decode(found).unwrap()

    def number(self, name: str) -> int | None:
        """A whole number in the query."""
        text = self.request.query.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 12 else None

    def is_poll(self) -> bool:
        """Whether a page that is open already asks for its changes."""
        return _VERSION in self.request.headers

    def stop_if_unchanged(self, version: str) -> None:
        """Answer 204 if the polling browser already shows this version of the page."""
        self._version = f"{version}.{int(time.time() // _AGES_AFTER)}"
        if self.request.headers.get(_VERSION) == self._version:
            raise web.HTTPNoContent

    def page(self, template: str, **values: Any) -> web.Response:
        shared = {"now": self.now, "server": self.cache.api.server, "version": self._version}
        return render_page(self.request, template, 200, lost=self.contact.lost, **shared, **values)


def page_path(kind: Kind, namespace: str, name: str) -> str:
    """Where the dashboard shows one subject."""
    return "/".join(("", KINDS[kind].nouns, quote(namespace, safe=""), quote(name, safe="")))


def _path_of_subject(subject: Subject) -> str:
    if isinstance(subject, DeletedApplication):
        return record_paths.deleted_path(subject.meta.namespace, subject.runs[-1])
    return page_path(subject.kind, subject.meta.namespace, subject.meta.name)


def _distance(moment: datetime, now: datetime) -> str:
    seconds = seconds_between(moment, now)
    return f"in {format_age(-seconds)}" if seconds < -1 else f"{format_age(seconds)} ago"


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"kinds": KINDS, "other_jobs": OTHER_JOBS, "about_waste": ABOUT_WASTE}
_TEMPLATES.tests["deleted"] = lambda subject: isinstance(subject, DeletedApplication)
_TEMPLATES.filters |= {
    "account": why_run_ended,
    "backfill": format_backfill,
    "cause_name": cause_name,
    "deaths": format_deaths,
    "distance": _distance,
    "duration": format_duration,
    "hours": format_hours,
    "icon": severity_of,
    "trouble_icon": severity_of_trouble,
    "lasted": duration_of,
    "lines_to_paste": lines_to_paste,
    "number": "{:,}".format,
    "path": _path_of_subject,
    "exact_hours": lambda seconds: format_hours(seconds, Usage()),
    "history_path": record_paths.history_path,
    "job_name": job_name,
    "job_path": record_paths.job_path,
    "run_path": record_paths.run_path,
    "share": charts.share,
    "slowdown": slowdown_of,
    "stages": format_stages,
    "tasks": format_tasks,
    "time": format_time,
    "usage": format_usage,
}


def compile_templates() -> None:
    """So that no page's first visitor waits for it."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def render_page(request: web.Request, templates: str, code: int, **values: Any) -> web.Response:
    """Renders the first of the templates, whose names are separated by spaces, that exists.

    In a template, `here(…)` is the page's own URL with some of its query changed.
    """

    def here(**changes: object) -> str:
        query = {**request.query, "page": "", **changes}
        return str(request.rel_url.with_query({k: str(v) for k, v in query.items() if v}))

    names = templates.split()
    page = _TEMPLATES.select_template([f"{name}.html" for name in names])
    text = page.render(path=request.path, query=request.query, here=here, name=names[0], **values)
    return web.Response(status=code, text=text, content_type="text/html")
