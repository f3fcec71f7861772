"""The calls of one sample, and when the next is due."""

import pytest
from msgspec import json
from msgspec.structs import asdict

from stoker.core.api.sampled import EndedJobs, EndedStages, NoAnswer
from stoker.core.application.sampling.requests import Reading, seconds_to_next
from stoker.core.application.sampling.rest_api import application_in, milliseconds
from tests.core.application.sampling.drivers import (
    ROOT,
    answers,
    epoch,
    known,
    read,
    spark_job,
    stage,
)
from tests.support.builders import at
from tests.support.tables import cases

ENDED, LIVE = spark_job(10, end=5), spark_job()
ALL, ACTIVE = ["stages"], ["stages?status=active"]


def test_a_sample_calls_fixed_paths_with_a_limit_on_each_reply():
    reading, calls = read(answers(9, [ENDED], [stage(10, end=5)]))
    assert [(each.path, each.most_bytes) for each in calls] == [
        ("/api/v1/applications", 65536),
        ("/api/v1/applications/spark-1/allexecutors", 24 << 20),
        ("/api/v1/applications/spark-1/jobs", 24 << 20),
        ("/api/v1/applications/spark-1/stages", 24 << 20),
    ]
    assert (len(reading.executors), len(reading.jobs), len(reading.stages)) == (2, 1, 1)


@cases(
    ("jobs", "earlier", "expected"),
    {
        "no job yet": ([], None, []),
        "no stage has ended": ([LIVE], None, ACTIVE),
        "a stage has ended": ([ENDED, LIVE], None, ALL),
        "it was read before": ([ENDED, LIVE], known(stages=EndedStages(reported=1)), ACTIVE),
        "Spark has forgotten a job": (
            [],
            known(jobs=EndedJobs(completed_stages=1), stages=EndedStages(reported=1)),
            [],
        ),
        "the list was too costly": ([ENDED, LIVE], known(stages_not_before=at(10)), ACTIVE),
        "that was long ago": ([ENDED, LIVE], known(stages_not_before=at(9)), ALL),
    },
)
def test_all_stages_are_read_only_when_one_has_ended(jobs, earlier, expected):
    reading, calls = read(answers(9, jobs), earlier, 9)
    assert [each.endpoint for each in calls[3:]] == expected
    assert reading.has_all_stages is (expected == ALL)


@pytest.mark.parametrize("reply", [b"<html>", b"{}", b'[{"id": 1}]', b"[" * 9999, *NoAnswer])
@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("job", [ENDED, LIVE], ids=["ended", "live"])
def test_a_bad_reply_ends_the_sample_which_stands_if_only_the_stages_are_missing(job, place, reply):
    replies = answers(9, [job])
    path = read(replies)[1][place].path
    reading, calls = read(replies | {path: reply})
    why = reply if isinstance(reply, NoAnswer) else NoAnswer.UNREADABLE
    failed = "failure" if place < 3 else "stages_failure" if job is ENDED else "active_failure"
    assert {key: n for key, n in asdict(reading).items() if "failure" in key and n} == {failed: why}
    assert len(calls) == place + 1


@pytest.mark.parametrize("id", ["", "..", "a/b", "a?b", "a#", "a b", "a\n", "a%2f", "é", "a" * 201])
def test_an_id_that_would_change_the_path_is_never_called(id):
    body = json.encode([{"id": id, "attempts": [{"startTimeEpoch": 1}]}])
    reading, calls = read({ROOT: body})
    assert (reading, len(calls)) == (Reading(failure=NoAnswer.UNREADABLE), 1)


@pytest.mark.parametrize(
    "body",
    [
        b"[]",
        b'[{"id": "a", "attempts": []}]',
        b'[{"id": "a", "attempts": [{"startTimeEpoch": 9007199254740993}]}]',
        b'[{"id": "\xff", "attempts": [{"startTimeEpoch": 1}]}]',
        b'[{"more": ' + b"[" * 99999,
    ],
    ids=["none", "no attempt", "too large a number", "not UTF-8", "too deep"],
)
def test_replies_that_name_no_application(body):
    assert application_in(body) is None


def test_times_are_read_to_the_millisecond():
    assert milliseconds("2030-01-01T00:00:01.886GMT") == epoch(1.886)
    assert milliseconds("2030-01-01T00:00:01.886") == epoch(1.886)


@pytest.mark.parametrize("text", [None, "", "soon", "2030-01-01", "20300101", "2030-01-01T01+01"])
def test_anything_else_is_no_time(text):
    assert milliseconds(text) == 0


@cases(
    ("sampled", "age", "drivers", "expected"),
    {
        "a young run": (known(), 0, 1, (4, 4.2)),
        "a sixth of its age": (known(), 60, 1, (10, 10.5)),
        "an old run": (known(), 9999, 1, (30, 31.5)),
        "50 samples a second": (known(), 0, 2000, (40, 42)),
        "at least once a minute": (known(), 0, 9999, (60, 63)),
        "a leader's first": (None, 9999, 1, (0, 15)),
        "it does not listen yet": (known(failure=NoAnswer.REFUSED), 0, 1, (4, 4.2)),
        "too slow": (known(failure=NoAnswer.TIMED_OUT, answered_at=at(0)), 0, 1, (120, 126)),
        "a slow first answer": (known(failure=NoAnswer.TIMED_OUT), 0, 1, (30, 31.5)),
        "still none": (
            known(119, failure=NoAnswer.TIMED_OUT, failing_since=at(0)),
            0,
            1,
            (30, 31.5),
        ),
        "none for long": (
            known(120, failure=NoAnswer.TIMED_OUT, failing_since=at(0)),
            0,
            1,
            (120, 126),
        ),
        "too large": (known(failure=NoAnswer.TOO_LARGE), 0, 1, (120, 126)),
    },
)
def test_seconds_to_the_next_sample(sampled, age, drivers, expected):
    found = [seconds_to_next(sampled, at(0), drivers, at(age), jitter) for jitter in (0, 0.5)]
    assert found == pytest.approx(expected)


def test_if_the_list_of_all_stages_fails_the_active_ones_are_read():
    replies = answers(9, [ENDED, LIVE], [stage()]) | {f"{ROOT}/spark-1/stages": NoAnswer.TOO_LARGE}
    reading, calls = read(replies)
    assert ([each.endpoint for each in calls[3:]], len(reading.stages)) == (ALL + ACTIVE, 1)
