"""What applications and Connect servers' pods have to add to their namespace's record."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import datetime
from typing import TypeGuard

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.application import Application, state_of
from stoker.core.api.record import DELETED, Counted, RecordedRun
from stoker.core.api.run_size import Resized
from stoker.core.api.status import ACTIVE, Outcome, PastRun
from stoker.core.api.usage import Usage
from stoker.core.application.failures.exits import format_failure
from stoker.core.application.failures.outcome import RunEnd, end_of_run
from stoker.core.application.job_name import cut, job_name
from stoker.core.application.sampling.measuring import measured_by
from stoker.core.application.starting.ownership import owned_by
from stoker.core.application.status.status_updates import KEPT_RUNS, NOTICED_WITHIN
from stoker.core.application.status.usage import live_usage, used_by_pod
from stoker.core.application.stopping.record_wait import has_ended_run, key_of_run, short_key
from stoker.core.effects.observed import Observed
from stoker.core.effects.passes import KubeObject
from stoker.core.kube import labels
from stoker.core.kube.objects import is_owned_by, is_terminating
from stoker.core.kube.pods import Phase, Pod, has_ended, has_exited, phase_of, spark_container_name
from stoker.core.kube.times import before, stamp

LONGEST_MESSAGE = 200

Around = Callable[[Application], Observed]


class Entry(Struct, frozen=True):
    """One run as it is now."""

    key: str
    run: RecordedRun
    noticed: datetime | None = None
    """When Stoker noticed its end; None while it runs."""
    earlier_lost: bool = False
    """It is the oldest run that its status keeps, and others came before it."""
    resized: Resized | None = None


def entries_of(
    objects: Iterable[object],
    around: Around,
    counted: Counted,
    now: datetime,
    most_new: float = math.inf,
) -> Iterator[Entry]:
    """The live runs of these applications and pods, and the ended ones that the record lacks.

    To sum a live run's usage is slow, so it gives only `most_new` that the record lacks.
    """
    for each in objects:
        if isinstance(each, Pod) and each.meta.labels.connect_name:
            yield from _lacking([_of_server_pod(each, now)], counted)
        elif isinstance(each, Application) and not each.other_manager:
            yield from _ended_runs(each, counted)
            if key := _key_of_live_run(each):
                most_new -= key not in counted.live
                if key in counted.live or most_new >= 0:
                    yield Entry(key, _live_run(each, around(each), now))


def mark(item: object) -> Hashable:
    """A value that changes when a run starts or ends. None for an object that has not run."""
    if isinstance(item, Pod):
        return has_ended(item) if item.meta.labels.connect_name else None
    if isinstance(item, Application) and item.status.ledger.run and not item.other_manager:
        return item.status.ledger.run, state_of(item) in ACTIVE
    return None


def pushed_out(old: object, new: object, counted: Counted) -> list[Entry]:
    """The runs that the record lacks, and that the application's status no longer has room for."""
    if not (isinstance(old, Application) and isinstance(new, Application)):
        return []
    kept = {run.number for run in new.status.runs}
    return [entry for entry in _ended_runs(old, counted) if entry.run.number not in kept]


def of_deleted(
    item: object, around: Around, counted: Counted, now: datetime, is_current: bool
) -> list[Entry]:
    """The runs that the record lacks, and that go with this application or Connect pod.

    `is_current` is false for the last copy in a cache that had fallen behind.
    """
    found = [
        entry if entry.noticed else _interrupted(entry, now, is_current)
        for entry in entries_of([item], around, counted, now)
    ]
    if not isinstance(item, Application):
        return found
    observed = around(item)
    drivers = (pod for pod in observed.pods if is_owned_by(pod.meta, item.meta.uid))
    job = job_name(item)
    unrecorded = (each for pod in drivers for each in of_driver(pod, None, counted, now, job))
    return [*(_with_exit(entry, item, observed, now) for entry in found), *unrecorded]


def is_driver(item: object) -> TypeGuard[Pod]:
    """Whether it is the driver of an application's run, as Stoker created it."""
    return (
        isinstance(item, Pod)
        and item.meta.labels.role == labels.DRIVER
        and bool(item.meta.labels.app_name and item.meta.labels.fingerprint)
        and not item.meta.labels.restore_name
    )


def of_driver(
    pod: Pod, app: KubeObject | None, counted: Counted, now: datetime, job: str = ""
) -> list[Entry]:
    """The run of a driver whose application is gone, perhaps before its status had the run.

    `app` is what now has the application's name. A driver with no owner was let go on purpose.
    """
    marks = pod.meta.labels
    is_left = pod.meta.owner_references and not (app and is_owned_by(pod.meta, app.meta.uid))
    if not (is_left and is_driver(pod)):
        return []
    job = job or (f"schedule/{marks.schedule_name}" if marks.schedule_name else marks.app_name)
    run = replace(_of_pod(pod, marks.app_name, job, now), spark_application_id=marks.application_id)
    run = as_deleted(run)
    return _lacking([Entry(short_key(marks.application_id), run, _earliest_end(run))], counted)


def as_deleted(run: RecordedRun) -> RecordedRun:
    """A run whose application went unseen, so that it may have used more."""
    return replace(run, outcome=DELETED, usage=replace(run.usage, lower_bound=True))


def _lacking(entries: Iterable[Entry], counted: Counted) -> list[Entry]:
    return [e for e in entries if not (e.noticed and has_ended_run(counted, e.key, e.noticed))]


def _earliest_end(run: RecordedRun) -> datetime:
    """For a run whose end the record may have had long ago. No end of it was noticed earlier."""
    return before(run.start, NOTICED_WITHIN)


def _interrupted(entry: Entry, now: datetime, is_current: bool) -> Entry:
    run = replace(entry.run, outcome=DELETED)
    if is_current:
        return Entry(entry.key, run, stamp(now))
    return Entry(entry.key, replace(run, usage=Usage(lower_bound=True)), _earliest_end(run))


def _with_exit(entry: Entry, app: Application, observed: Observed, now: datetime) -> Entry:
    """A client such as Airflow deletes an application as soon as it sees the driver exit."""
    driver = owned_by(app, observed).driver if entry.run.outcome == DELETED else None
    end = end_of_run(app, driver, observed, now) if driver else None
    if not isinstance(end, RunEnd) or end.deleted_first:
        return entry
    message = cut(end.reason, LONGEST_MESSAGE)
    measured = measured_by(app.status, observed.sampled, end.at or now)
    run = replace(entry.run, outcome=end.outcome.value, message=message, measured=measured)
    return replace(entry, run=run, resized=app.status.ledger.resized)


def _ended_runs(app: Application, counted: Counted) -> Iterator[Entry]:
    runs = app.status.runs
    for run in runs:
        key, noticed = key_of_run(app, run.number, run.spark_application_id), run.noticed or run.end
        if not has_ended_run(counted, key, noticed):
            is_oldest_kept = run is runs[0] and len(runs) == KEPT_RUNS and run.number > 1
            yield Entry(key, _ended(app, run), noticed, is_oldest_kept, run.resized)


def _ended(app: Application, run: PastRun) -> RecordedRun:
    return RecordedRun(
        name=app.meta.name,
        job=job_name(app),
        number=run.number,
        start=run.start,
        end=run.end,
        outcome=run.outcome.value,
        cause=run.cause.class_.value if run.cause else "",
        message=cut(run.cause.message if run.cause else run.reason, LONGEST_MESSAGE),
        # A run that had a driver lacks its usage only if it ended under Kubeflow.
        usage=run.usage or Usage(lower_bound=bool(run.spark_application_id)),
        spark_application_id=run.spark_application_id,
        measured=run.measured,
    )


def _key_of_live_run(app: Application) -> str | None:
    number, spark_id = app.status.ledger.run, app.status.spark_application_id
    is_live = state_of(app) in ACTIVE and (number or spark_id)
    return key_of_run(app, number, spark_id) if is_live else None


def _live_run(app: Application, observed: Observed, now: datetime) -> RecordedRun:
    status = app.status
    return RecordedRun(
        name=app.meta.name,
        job=job_name(app),
        number=status.ledger.run,
        start=status.last_submission_attempt_time or stamp(now),
        end=stamp(now),
        usage=live_usage(app, observed, now) or Usage(),
        spark_application_id=status.spark_application_id,
    )


def _of_pod(pod: Pod, name: str, job: str, now: datetime) -> RecordedRun:
    usage, end = used_by_pod(pod, now)
    start, is_executor = pod.meta.creation_timestamp or end, pod.meta.labels.role == labels.EXECUTOR
    return RecordedRun(
        name=name, job=job, start=start, end=end, usage=usage, is_executor=is_executor
    )


def _of_server_pod(pod: Pod, now: datetime) -> Entry:
    """A Connect server's status keeps no usage, so each of its pods is an entry."""
    name, key = pod.meta.labels.connect_name, short_key(pod.meta.uid)
    run = _of_pod(pod, name, f"server/{name}", now)
    if not has_ended(pod):
        return Entry(key, run)
    # This time must never change, or the pod would count again. The run's `end` can be `now`.
    exits = (each.exit.finished_at for each in pod.containers if each.exit)
    return Entry(key, _with_servers_exit(run, pod), max(filter(None, (run.start, *exits))))


def _with_servers_exit(run: RecordedRun, pod: Pod) -> RecordedRun:
    """Stoker deletes a server that has exited, so what counts is how it stood before that."""
    pod = pod.before_deletion or pod
    spark = spark_container_name(pod, labels.DRIVER_CONTAINER)
    phase = phase_of(pod, spark)
    if is_terminating(pod.meta) or not has_exited(phase):
        return replace(run, outcome=DELETED)
    if phase is Phase.COMPLETED:
        return replace(run, outcome=Outcome.SUCCEEDED.value)
    message = cut(f"the server failed: {format_failure(pod, spark)}", LONGEST_MESSAGE)
    return replace(run, outcome=Outcome.FAILED.value, message=message)
