"""Each stall is named at its time and no sooner, and stops a run only under a timeout."""

import pytest
from msgspec.structs import replace

from stoker.core.api.measured import JobHistory
from stoker.core.api.sampled import Activity, NoAnswer
from stoker.core.application.sampling.stalls import (
    Stall,
    Stalled,
    has_timed_out,
    is_current,
    stall_of,
    stops_run,
)
from tests.core.application.sampling.drivers import known, progress
from tests.support.builders import at
from tests.support.tables import cases

FOREVER = 10**6
STOPPED = known(9, activity=Activity.REFUSING, failure=NoAnswer.REFUSED, since=at(5))
WAITING = known(9, activity=Activity.NO_EXECUTORS, since=at(5))
TASKS = known(9, activity=Activity.TASKS, since=at(5), progress=progress(0))
UNDER_WAY = replace(TASKS, stages_under_way=True)
IDLE = known(9, activity=Activity.IDLE, since=at(5), executors=1)
SINCE = "since 2030-01-01T00:00:05Z"


def history(**fields):
    return JobHistory(last=at(0), **fields)


@cases(
    ("sampled", "earlier", "timeout", "seconds", "reason"),
    {
        "Spark has stopped": (STOPPED, None, 0, 120, "SparkStopped"),
        "no executor": (WAITING, None, 0, 120, "NoExecutors"),
        "a shorter timeout": (WAITING, None, 1, 1, "NoExecutors"),
        "a longer timeout": (WAITING, None, 999, 120, "NoExecutors"),
        "the first task": (TASKS, None, 0, 7200, "NoTaskFinished"),
        "and nothing of earlier ones": (TASKS, history(), 0, 7200, "NoTaskFinished"),
        "a new stage": (replace(TASKS, progress=progress(1)), None, 0, 1800, "NoTaskFinished"),
        "a stage under way": (UNDER_WAY, None, 0, 300, "NoTaskFinished"),
        "earlier runs' tasks": (TASKS, history(longest_task=1), 0, 300, "NoTaskFinished"),
        "slow tasks": (replace(UNDER_WAY, longest_task=50), None, 0, 500, "NoTaskFinished"),
        "slow in earlier runs": (UNDER_WAY, history(longest_task=70), 0, 700, "NoTaskFinished"),
        "a timeout for tasks": (TASKS, None, 1, 1, "NoTaskFinished"),
        "not for slow ones": (replace(TASKS, longest_task=50), None, 60, 500, "NoTaskFinished"),
        "idle": (IDLE, history(), 0, 300, "IdleExecutors"),
        "whatever the timeout": (IDLE, history(), 60, 300, "IdleExecutors"),
        "it has paused": (replace(IDLE, longest_idle=200), history(), 0, 400, "IdleExecutors"),
        "it always does": (IDLE, history(longest_idle=250), 0, 500, "IdleExecutors"),
    },
)
def test_when_a_stall_is_named(sampled, earlier, timeout, seconds, reason):
    assert stall_of(replace(sampled, lasted=seconds - 1), 0, earlier, timeout) is None
    assert stall_of(replace(sampled, lasted=seconds), 0, earlier, timeout).reason == reason


@pytest.mark.parametrize(
    ("sampled", "message"),
    [
        (
            STOPPED,
            f"Spark has stopped and the driver stays: its UI has refused connections {SINCE}, "
            "and its executors are gone",
        ),
        (WAITING, f"tasks have waited with no executor {SINCE}"),
        (TASKS, f"no task has finished or moved a record {SINCE}"),
        (
            replace(TASKS, longest_task=90),
            f"no task has finished or moved a record {SINCE}; "
            "its slowest tasks have taken about 1m30s",
        ),
        (IDLE, f"executors have been idle with no Spark job {SINCE}"),
    ],
)
def test_what_a_stall_says(sampled, message):
    assert stall_of(replace(sampled, lasted=FOREVER), 0, history(), 0).message == message


@cases(
    ("sampled", "pods", "earlier"),
    {
        "the UI is down and executors work on": (STOPPED, 1, history()),
        "it refused, and is now out of reach": (
            replace(STOPPED, failure=NoAnswer.UNREACHABLE),
            0,
            history(),
        ),
        "it never answered": (known(failure=NoAnswer.REFUSED), 0, history()),
        "it is slow to answer": (replace(TASKS, failure=NoAnswer.TIMED_OUT), 0, history()),
        "receivers": (replace(TASKS, activity=Activity.RECEIVING), 0, history()),
        "an idle stream": (replace(IDLE, is_stream=True), 1, history()),
        "a job that has never finished": (IDLE, 1, None),
        "idle with no executor": (replace(IDLE, executors=0), 0, history()),
    },
)
def test_what_is_never_a_stall(sampled, pods, earlier):
    assert stall_of(replace(sampled, lasted=FOREVER), pods, earlier, 60) is None


def test_a_refusal_shows_an_activity_only_after_an_answer():
    assert (is_current(STOPPED), is_current(known(failure=NoAnswer.REFUSED))) == (True, False)


@pytest.mark.parametrize("reason", Stall)
def test_every_stall_but_idle_executors_stops_a_run(reason):
    stops = stops_run(Stalled(reason, ""), replace(TASKS, lasted=60), 60, at(9))
    assert stops is (reason != "IdleExecutors")


@cases(
    ("fields", "timeout", "now", "expected"),
    {
        "at the timeout": ({}, 60, 9, True),
        "a second short": ({}, 61, 9, False),
        "no timeout": ({}, 0, 9, False),
        "the least": ({}, 1, 9, True),
        "a recent sample": ({}, 60, 99, True),
        "an old one": ({}, 60, 100, False),
        "a failed one": ({"failure": NoAnswer.TIMED_OUT}, 60, 9, False),
    },
)
def test_a_timeout_needs_a_recent_answer(fields, timeout, now, expected):
    assert has_timed_out(replace(TASKS, lasted=60, **fields), timeout, at(now)) is expected
