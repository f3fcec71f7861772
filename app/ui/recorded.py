"""What the records add to the lists, and to the pages of schedules and applications."""

from collections.abc import Sequence
from typing import Any

from aiohttp import web
from returns.pipeline import is_successful

from stoker.app.client.records import read_records
from stoker.app.ui.notices import Notice
from stoker.app.ui.visit import Visit
from stoker.core.api.application import Application
from stoker.core.api.reports import Explanation
from stoker.core.effects.observed import Observed
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.kinds import APPLICATION, Kind
from stoker.core.kube.times import before
from stoker.core.reports.deleted import (
    active_since,
    deleted_applications,
    deleted_lately,
    range_notes,
)
from stoker.core.reports.job_history import job_histories, needs_history, with_history
from stoker.core.reports.job_runs import job_runs, schedule_job, schedule_report
from stoker.core.reports.overview import Choice, is_in_scope
from stoker.core.reports.records import (
    Records,
    chosen,
    histories_of,
    list_warnings,
    record_warnings,
)
from stoker.core.reports.time_range import USUAL_SINCE, parse_since

Values = dict[str, Any]
"""For the template. The functions here add to them."""


def time_range(visit: Visit, values: Values, usual: str = USUAL_SINCE) -> float:
    """The seconds that the URL's `since` asks for. 0 if neither it nor `usual` gives any."""
    text = visit.request.query.get("since", "").strip() or usual
    if text and not is_successful(asked := parse_since(text)):
        values["warnings"].append(f"The time range is not applied: {asked.failure()}")
        text = usual
    values["since"] = text
    return parse_since(text).value_or(0)


def in_scope(visit: Visit, choice: Choice) -> tuple[Records, list[Subject]]:
    records = chosen(visit.cache.records(), choice.namespace, bool(choice.selector))
    return records, [each for each in visit.cache.subjects() if is_in_scope(each, choice)]


def listed_applications(visit: Visit, choice: Choice, values: Values) -> list[Subject]:
    """With a time range, the list has deleted applications too. Without one it counts them."""
    (records, subjects), now = in_scope(visit, choice), visit.now
    if not (since := time_range(visit, values, usual="")):
        values["lately"] = deleted_lately(records, subjects, now)
        return subjects
    start = before(now, since)
    values["warnings"] += list_warnings(records, subjects, now)
    values["notes"] = range_notes(records, start)
    return active_since(records, subjects, start, now)


def add_counts_of_runs(visit: Visit, schedules: Sequence[Subject], values: Values) -> None:
    cache, since, now = visit.cache, time_range(visit, values), visit.now
    records = chosen(cache.records(), values["choice"].namespace)
    runs = {each.meta.uid: cache.around(each).applications for each in schedules}
    values["warnings"] += list_warnings(records, (r for some in runs.values() for r in some), now)
    values["counts"] = {
        each.meta.uid: schedule_report(records, each, runs[each.meta.uid], now, since).total
        for each in schedules
    }


async def add_advice(visit: Visit, app: Application, values: Values) -> None:
    """A record is large, so the one that a list page has cached is preferred."""
    if needs_history(values["said"]):
        records = chosen(visit.cache.records(), app.meta.namespace)
        if not records.stored:
            with visit.contact.required():
                records = await read_records(visit.session)
        values["said"] = with_history(values["said"], app, job_histories(records, [app], visit.now))


async def of_schedule(
    visit: Visit, schedule: Subject, runs: Sequence[Application], said: Explanation
) -> Values:
    with visit.contact.required():
        records, now = await read_records(visit.session), visit.now
    histories = histories_of(records, runs, lambda _: Observed(), now)
    every = job_runs(histories, schedule_job(schedule), runs)
    return {
        "said": with_history(said, schedule, job_histories(records, runs, now)),
        "failures": [each for each in every if each.is_failed],
        "counted": schedule_report(records, schedule, runs, now),
        "notes": record_warnings(records, histories),
    }


async def subject_or_record(visit: Visit, kind: Kind) -> Any:
    """The object that the path names. A deleted application raises a redirect to its own page."""
    try:
        return await visit.subject(kind)
    except Notice as missing:
        if kind != APPLICATION or missing.code != 404:
            raise
        raise await _after_deletion(visit, missing) from None


async def _after_deletion(visit: Visit, missing: Notice) -> Exception:
    """A page that is open keeps what it shows, since the record has no log and no events."""
    with visit.contact.required():
        records = await read_records(visit.session)
    if not deleted_applications(records, (), visit.now, name=visit.request.match_info["name"]):
        words = [f"{why}." for why in records.unread.values()]
    elif visit.is_poll():
        words = ["Reload the page to see what the namespace's record has."]
    else:
        return web.HTTPFound("/deleted" + str(visit.request.rel_url).removeprefix("/apps"))
    return Notice(missing.code, missing.title, " ".join((missing.text, *words)), passing=True)
