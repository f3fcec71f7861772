"""Where each waiting run stands now, as a client works it out with the queue's own rule.

Waiting writes nothing, so the cluster has only the `Queued` event from when a run began to wait.
A client lacks the operator's defaults, and may size a run wrongly. So it checks its sizes against
those events, and if one disagrees it quotes the events instead.
"""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.application import Application, next_size_of, rendered_annotations, state_of
from stoker.core.api.namespace_rules import NamespaceRules
from stoker.core.api.reports import QueuePlace
from stoker.core.api.status import State
from stoker.core.application import kueue
from stoker.core.application.policy import Policy
from stoker.core.application.reports.queue_place import may_be_queued, status_says_queued
from stoker.core.application.starting.needs import Needs, least, quotas_of, total
from stoker.core.application.starting.queueing import queued_since
from stoker.core.application.starting.unrecorded_run import next_run
from stoker.core.kube.charges import ChargedPod
from stoker.core.kube.events import EventAbout
from stoker.core.kube.quantities import format_amount
from stoker.core.kube.quotas import QuotaResource
from stoker.core.kube.times import format_time
from stoker.core.namespace.admission import Queue, admit, shortage
from stoker.core.namespace.jobs import Job, is_held, job_of, rank
from stoker.core.namespace.turns import places_of

_FLAGS = Policy()
_PRIORITY = "stoker.dev/priority"
_NEEDS = re.compile(r"it needs (\S+) of (\S+), and (\S+) (\S+) has ")
_UNSURE = QueuePlace(
    "it has not been submitted yet. It may be waiting in the namespace's queue, but it has no "
    "Queued event that you can read, and its place cannot be worked out from what you may list",
    certain=False,
)


def has_queue(rules: NamespaceRules) -> bool:
    return bool(quotas_of(rules, _FLAGS))


def places_in(
    apps: Sequence[Application],
    rules: NamespaceRules | None,
    pods: Sequence[ChargedPod] | None,
    events: Iterable[EventAbout],
    now: datetime,
) -> dict[str, QueuePlace]:
    """By UID, from one namespace's applications and `Queued` events. None is a list that failed."""
    waiting = [app for app in apps if may_be_queued(app) and not is_held(app, now)]
    told = _latest(waiting, events)
    places = {uid: _quoted(event, now) for uid, event in told.items()}
    silent = [app for app in waiting if app.meta.uid not in told and not status_says_queued(app)]
    unsure = {app.meta.uid: _UNSURE for app in silent}
    if rules is None or pods is None:
        return places | unsure
    jobs = _jobs(apps, rules, now)
    if not _agrees(waiting, jobs, told):
        return places | unsure
    queue = Queue(quotas=quotas_of(rules, _FLAGS), pods=tuple(pods), jobs=_in_order(jobs))
    admission = admit(queue, now)
    current = places_of(admission)
    sizes = {job.needs for job in jobs.values()}
    # The operator fails a run of such a size.
    too_large = {
        each for each in sizes if shortage(least(replace(each, run=())), admission.room.hard)
    }
    for app in waiting:
        job = jobs.get(app.meta.name)
        if job is None and app.meta.uid in unsure:
            places[app.meta.uid] = _UNSURE
        elif job and job.name in current and job.needs not in too_large:
            places[app.meta.uid] = current[job.name]
    return places


def _in_order(jobs: Mapping[str, Job]) -> tuple[Job, ...]:
    return tuple(sorted(jobs.values(), key=rank))


def _latest(waiting: list[Application], events: Iterable[EventAbout]) -> dict[str, EventAbout]:
    """An event from before a run began to wait is about an earlier run."""
    since = {app.meta.uid: queued_since(app) for app in waiting}
    latest = {}
    for event in events:
        uid, at = event.involved_object.uid, event.last_timestamp
        if (start := since.get(uid)) and at and at >= start:
            latest[uid], since[uid] = event, at
    return latest


def _quoted(event: EventAbout, now: datetime) -> QueuePlace:
    return QueuePlace(f"queued; as of {format_time(event.last_timestamp or now)}, {event.message}")


def _jobs(apps: Iterable[Application], rules: NamespaceRules, now: datetime) -> dict[str, Job]:
    """By name. Thousands of first runs may wait, so those that are alike are rendered once."""
    jobs: dict[str, Job] = {}
    alike: dict[Hashable, Job | None] = {}
    for app in apps:
        since = app.meta.creation_timestamp
        if state_of(app) is State.NEW and since and not is_held(app, now):
            notes = rendered_annotations(app.annotations), app.annotations.get(_PRIORITY)
            chosen = next_size_of(app)
            sizes = app.status.ledger.grown, chosen and chosen.resized
            key = app.spec, notes, kueue.queue_of(app), sizes
            if key not in alike:
                alike[key] = job_of(app, rules, _FLAGS, now)
            if job := alike[key]:
                run = next_run(app).submission_id
                job = replace(job, name=app.meta.name, submission_id=run, since=since)
        else:
            job = job_of(app, rules, _FLAGS, now)
        if job:
            jobs[job.name] = job
    return jobs


def _agrees(
    waiting: list[Application], jobs: Mapping[str, Job], told: Mapping[str, EventAbout]
) -> bool:
    """Whether each run that the operator has queued is among the jobs, with the same size."""
    claims: set[tuple[Needs, str, QuotaResource]] = set()
    for app in waiting:
        job, event = jobs.get(app.meta.name), told.get(app.meta.uid)
        if job is None and (event or status_says_queued(app)):
            return False
        for amount, resource, kind, quota in _NEEDS.findall(event.message) if event else ():
            if job and (key := QuotaResource(kind, quota, resource)) in least(job.needs):
                claims.add((job.needs, amount, key))
    return all(_may_need(*each) for each in claims)


def _may_need(needs: Needs, amount: str, key: QuotaResource) -> bool:
    """A run waits for fewer executors than it asks for, if those could never all fit."""
    counts = range(needs.executors, min(needs.executors, 1) - 1, -1)
    return any(format_amount(key.resource, total(needs, n)[key]) == amount for n in counts)
