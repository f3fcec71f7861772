"""Tells apart the four ways in which a running job stalls, and says when that stops the run.

A stall is named only from what the driver has answered. To be wrong costs someone a night's sleep,
or with `stoker.dev/stall-timeout` a run, so the less is known of a job, the longer it may pause.
"""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from stoker.core.api.measured import JobHistory
from stoker.core.api.sampled import Activity, NoAnswer, Sampled
from stoker.core.application.sampling.samples import LONGEST_GAP
from stoker.core.kube.times import format_duration, format_time, seconds_between

NO_EXECUTORS_AFTER = 120
STOPPED_AFTER = 120
IDLE_AFTER = 300
TASKS_AFTER = 300
"""If it is known how long these very tasks take, from their stage or from earlier runs."""
TASKS_OF_NEW_STAGE_AFTER = 1800
FIRST_TASK_AFTER = 7200
TIMES_LONGEST_TASK = 10
TIMES_LONGEST_IDLE = 2


class Stall(StrEnum):
    """The reasons of the `Stalled` condition."""

    NO_EXECUTORS = "NoExecutors"
    NO_TASK_FINISHED = "NoTaskFinished"
    IDLE_EXECUTORS = "IdleExecutors"
    SPARK_STOPPED = "SparkStopped"


class Stalled(Struct, frozen=True):
    reason: Stall
    message: str
    """It stays the same while the stall lasts, so that the status is not written again."""


def stall_of(
    sampled: Sampled, executor_pods: int, history: JobHistory | None, timeout: float
) -> Stalled | None:
    """`history` is None for a job that has never succeeded, and `timeout` is 0 for none.

    Whoever sets a timeout knows the job, so that replaces any longer fixed wait.
    """

    def has_lasted(fixed: float) -> bool:
        return sampled.lasted >= min(fixed, timeout or fixed)

    since = format_time(sampled.since or sampled.at)
    match sampled.activity if is_current(sampled) else None:
        case Activity.REFUSING if not executor_pods and has_lasted(STOPPED_AFTER):
            return Stalled(
                Stall.SPARK_STOPPED,
                f"Spark has stopped and the driver stays: its UI has refused connections since "
                f"{since}, and its executors are gone",
            )
        case Activity.NO_EXECUTORS if has_lasted(NO_EXECUTORS_AFTER):
            return Stalled(Stall.NO_EXECUTORS, f"tasks have waited with no executor since {since}")
        case Activity.TASKS:
            longest = max(sampled.longest_task, history.longest_task if history else 0)
            is_unusual = sampled.lasted >= TIMES_LONGEST_TASK * longest
            if is_unusual and has_lasted(_tasks_after(sampled, history)):
                usual = f"; its slowest tasks have taken about {format_duration(longest)}" * bool(
                    longest
                )
                return Stalled(
                    Stall.NO_TASK_FINISHED,
                    f"no task has finished or moved a record since {since}{usual}",
                )
        case Activity.IDLE if history and _is_idle_too_long(sampled, history):
            return Stalled(
                Stall.IDLE_EXECUTORS, f"executors have been idle with no Spark job since {since}"
            )
    return None


def is_current(sampled: Sampled) -> bool:
    """Whether the latest attempt showed the activity. A driver out of reach has none."""
    return sampled.failure is None or (
        sampled.activity is Activity.REFUSING and sampled.failure is NoAnswer.REFUSED
    )


def _tasks_after(sampled: Sampled, history: JobHistory | None) -> int:
    if sampled.stages_under_way or (history and history.longest_task):
        return TASKS_AFTER
    has_finished_any = sampled.progress and sampled.progress.completed_tasks
    return TASKS_OF_NEW_STAGE_AFTER if has_finished_any else FIRST_TASK_AFTER


def _is_idle_too_long(sampled: Sampled, history: JobHistory) -> bool:
    longest = max(sampled.longest_idle, history.longest_idle)
    too_long = sampled.lasted >= max(IDLE_AFTER, TIMES_LONGEST_IDLE * longest)
    return too_long and sampled.executors > 0 and not sampled.is_stream


def stops_run(stalled: Stalled, sampled: Sampled, timeout: float, now: datetime) -> bool:
    """Idle executors never do: the API does not list streams, so it may be a healthy one."""
    may_stop = stalled.reason is not Stall.IDLE_EXECUTORS
    return may_stop and has_timed_out(sampled, timeout, now)


def has_timed_out(sampled: Sampled, timeout: float, now: datetime) -> bool:
    """Whether a recent sample shows that the activity has lasted that long."""
    is_recent = seconds_between(sampled.at, now) <= LONGEST_GAP
    return 0 < timeout <= sampled.lasted and is_recent and is_current(sampled)
