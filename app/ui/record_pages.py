"""The pages that are made from the records: usage, a job, and a deleted application."""

from typing import Any

from aiohttp import web

from stoker.app.client.records import explain_recorded, read_records
from stoker.app.ui.notices import Notice
from stoker.app.ui.pages import begin_list, redirect_to
from stoker.app.ui.recorded import in_scope, time_range
from stoker.app.ui.visit import Visit
from stoker.core.api.application import decode_application
from stoker.core.application.reports.links import history_at
from stoker.core.application.reports.measurement import advice_from
from stoker.core.application.sizing.history import usual_seconds
from stoker.core.effects.http import path_of
from stoker.core.kube.kinds import APPLICATION
from stoker.core.reports.bar_plot import bar_plot
from stoker.core.reports.deleted import (
    SCHEDULED,
    DeletedExplanation,
    deleted_applications,
    latest_of,
)
from stoker.core.reports.job_runs import job_runs
from stoker.core.reports.overview import PAGE_SIZE, page_of
from stoker.core.reports.records import histories_of, record_warnings
from stoker.core.reports.usage_totals import UsageReport, size_by, usage_report
from stoker.core.reports.waste import page_notes, waste_ranking


async def usage_page(request: web.Request) -> web.Response:
    """Core-hours and memory-hours, by day, namespace and job."""
    visit, choice, values = await begin_list(request)
    records, subjects = in_scope(visit, choice)
    histories = histories_of(records, subjects, visit.cache.around, visit.now)
    values["warnings"] += record_warnings(records, histories)
    report = usage_report(histories, time_range(visit, values), visit.now, choice.sort)
    rows = page_of(report.jobs, choice.page)
    values["waste"] = waste_ranking(histories, report, PAGE_SIZE)
    values["waste_notes"] = page_notes(values["waste"], report, PAGE_SIZE)
    return visit.page("usage", rows=rows, **_by_day(report, choice.sort), **values)


async def job_page(request: web.Request) -> web.Response:
    """What one job has used, and its runs' durations and outcomes."""
    visit, choice, values = await begin_list(request)
    job, (records, subjects) = request.match_info["job"], in_scope(visit, choice)
    histories = histories_of(records, subjects, visit.cache.around, visit.now)
    values["warnings"] += record_warnings(records, histories)
    report = usage_report(histories, time_range(visit, values), visit.now, job=job)
    runs = job_runs(histories, job, subjects, report.first_day)
    ended = [each for each in reversed(runs) if each.run.outcome]
    listed = [each for each in runs if each.is_failed or not request.query.get("failed")]
    history = next(filter(None, (each.of_jobs().get(job) for each in histories)), None)
    values |= {
        "usual": usual_seconds(history),
        "advice": advice_from(history),
        "paste_under": "spec.template" if job.startswith(SCHEDULED) else "spec",
        "job": job,
        "runs": runs,
        "durations": bar_plot(ended, [each.seconds for each in ended]),
        "rows": page_of(listed, choice.page),
    }
    return visit.page("job", **_by_day(report, choice.sort), **values)


def _by_day(report: UsageReport, sort: str) -> dict[str, Any]:
    amounts = [size_by(sort)(each.used) for each in report.days]
    return {"report": report, "plot": bar_plot(report.days, amounts)}


async def deleted_page(request: web.Request) -> web.Response:
    """The last application of that name, or the one with a run that `ended` at that Unix time."""
    visit = Visit(request)
    visit.stop_if_unchanged("")
    said, exists = await _explained(visit)
    return visit.page("deleted", said=said, exists=exists)


async def history_link(request: web.Request) -> web.Response:
    """A redirect to the history server's page of a deleted application's `run`, or of its last."""
    visit = Visit(request)
    said, _ = await _explained(visit)
    urls = [e.history for e in said.links if e.history and visit.number("run") in (None, e.number)]
    if not urls:
        text = "No history server is known for the run. Set --history-url-format."
        raise Notice(404, "No Spark UI", text)
    await redirect_to(visit, history_at(urls[-1]))


async def _explained(visit: Visit) -> tuple[DeletedExplanation, bool]:
    """Also whether another application has its name by now."""
    session, name = visit.session, visit.request.match_info["name"]
    with visit.contact.required():
        found = await session.get(path_of(APPLICATION, session.namespace, name))
        existing = [decode_application(found).unwrap()] if found else []
        records = await read_records(session)
        apps = deleted_applications(records, existing, visit.now, name=name)
        app = latest_of(apps, visit.number("ended"))
        said = await explain_recorded(session, app, records, visit.site.links) if app else None
    if said is None:
        lacks = f"The record of {session.namespace} has no run of a deleted application {name}"
        raise Notice(404, "Not in the record", next(iter(records.unread.values()), lacks) + ".")
    return said, bool(existing)
