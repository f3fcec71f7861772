"""A run's progress in words. Spark knows only the jobs that have started, so no text here gives a
percentage of the run."""

from collections.abc import Iterator

from stoker.core.api.application import Application, state_of
from stoker.core.api.measured import Progress
from stoker.core.api.reports import Fact, titled
from stoker.core.api.status import ACTIVE, State
from stoker.core.application.reports.links import spark_ui_of
from stoker.core.application.sampling.target import why_unreached, why_unsampled
from stoker.core.kube.pods import Pod
from stoker.core.kube.times import format_duration, format_time


def live_progress(app: Application) -> Progress | None:
    return app.status.progress if state_of(app) in ACTIVE else None


def format_tasks(progress: Progress) -> str:
    """Such as "120 of 400 tasks so far, 8 active, 1 failed"."""
    if not (progress.total_tasks or progress.failed_tasks):
        return "no task so far"
    done = f"{progress.completed_tasks:,} of {progress.total_tasks:,} tasks so far"
    return done + _others(progress.active_tasks, progress.failed_tasks)


def format_stages(progress: Progress) -> str:
    """Such as "stages: 3 completed, 1 active; Spark jobs: 2 completed, 1 active"."""
    stages = _others(progress.active_stages, progress.failed_stages)
    jobs = _others(progress.active_jobs, progress.failed_jobs)
    return (
        f"stages: {progress.completed_stages:,} completed{stages}; "
        f"Spark jobs: {progress.completed_jobs:,} completed{jobs}"
    )


def _others(active: int, failed: int) -> str:
    return "".join(f", {n:,} {word}" for n, word in ((active, "active"), (failed, "failed")) if n)


def format_usual(seconds: int) -> str:
    """Empty for a job that has yet to succeed."""
    return f"a run usually takes {format_duration(seconds)}" if seconds > 0 else ""


def progress_facts(progress: Progress | None, unsampled: str) -> Iterator[Fact]:
    lines = [unsampled and f"{'no longer' if progress else 'not'} known, since {unsampled}"]
    if progress:
        last = progress.last_task_time
        lines += (
            format_tasks(progress),
            format_stages(progress),
            f"a task last finished at {format_time(last)}" if last else "",
            format_usual(progress.usual_seconds),
        )
    return titled("Progress", filter(None, lines))


def why_no_samples(app: Application, driver: Pod | None) -> str:
    """Empty if a running driver answers. A client cannot tell whether the collector is on."""
    status = app.status
    if state_of(app) is not State.RUNNING or not status.driver_info.pod_name or app.other_manager:
        return ""
    has_ui = spark_ui_of(app) is not None
    return why_unsampled(True, has_ui, driver) or why_unreached(status.ledger.sampled)
