"""What a job's history in the namespace's record adds to an explanation."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TypeVar

from msgspec.structs import replace

from stoker.core.api.application import Application
from stoker.core.api.measured import JobHistory
from stoker.core.api.reports import Explanation
from stoker.core.application.job_name import job_name
from stoker.core.application.reports.explain import ApplicationExplanation
from stoker.core.application.reports.measurement import advice_after, advice_from
from stoker.core.application.sizing.history import usual_seconds
from stoker.core.effects.observed import Observed
from stoker.core.kube.custom_resources import Subject
from stoker.core.reports.deleted import DeletedExplanation
from stoker.core.reports.job_runs import schedule_job
from stoker.core.reports.records import Records, histories_of
from stoker.core.schedule.reports import ScheduleExplanation

E = TypeVar("E", bound=Explanation)
JobHistories = Mapping[tuple[str, str], JobHistory]
"""By namespace and job."""


def job_histories(records: Records, subjects: Iterable[Subject], now: datetime) -> JobHistories:
    """With the runs of these applications that the records have yet to get."""
    apps = (each for each in subjects if isinstance(each, Application))
    return {
        (each.namespace, job): history
        for each in histories_of(records, apps, lambda _: Observed(), now)
        for job, history in each.of_jobs().items()
    }


def needs_history(said: Explanation) -> bool:
    """Whether the record is worth reading for this explanation."""
    if isinstance(said, ScheduleExplanation):
        return said.last_success is not None
    return isinstance(said, ApplicationExplanation) and said.measurement is not None


def with_history(said: E, subject: Subject, histories: JobHistories) -> E:
    """Advice from all of the job's measured runs, and how long a schedule's run usually takes."""
    if isinstance(said, ScheduleExplanation):
        history = histories.get((said.namespace, schedule_job(subject)))
        advice = None if said.grown else advice_from(history)
        return replace(said, usual_seconds=usual_seconds(history), advice=advice)
    if isinstance(said, DeletedExplanation):
        history = histories.get((said.namespace, said.job))
        run = said.measurement
        # A recorded run has only the size that it was given. The history has the latest manifest's.
        if run and history and history.asked and history.last == said.runs[-1].end:
            run = replace(run, asked=history.asked)
        return replace(said, measurement=run, advice=advice_after(run, history))
    if isinstance(said, ApplicationExplanation) and isinstance(subject, Application):
        history = histories.get((said.namespace, job_name(subject)))
        return replace(said, advice=None if said.grown else advice_after(said.measurement, history))
    return said
