"""What each sample adds to what is known of a driver."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import json
from msgspec.structs import replace

from stoker.core.api.measured import JobHistory, Peaks, Progress
from stoker.core.api.sampled import (
    ActiveStages,
    Activity,
    EndedJobs,
    EndedStages,
    NoAnswer,
    Sampled,
)
from stoker.core.application.sampling.requests import Reading
from stoker.core.application.sampling.rest_api import LARGEST
from stoker.core.application.sampling.samples import sampled_after
from stoker.core.application.sampling.stalls import stall_of
from tests.core.application.sampling.drivers import (
    BATCH,
    DRIVER,
    UID,
    answers,
    epoch,
    known,
    read,
    sample,
    sample_of,
    spark_executor,
    spark_job,
    stage,
    unanswered,
)
from tests.core.application.sampling.hostile import HOSTILE, leaves
from tests.support.builders import at
from tests.support.spark_api import MOMENTS, VERSIONS, WITH_PROCESS_METRICS, replies
from tests.support.tables import cases

LIVE, ENDED = spark_job(), spark_job(10, end=5)
REFUSED = NoAnswer.REFUSED


def recorded(earlier, now, version, moment):
    bodies = replies(version, moment)
    found = answers(now, bodies["jobs"], bodies["stages"], bodies["allexecutors"])
    return sample_of(found, earlier, now)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_run_of_real_spark(version):
    sampled, seen = None, []
    for number, moment in enumerate(MOMENTS):
        sampled = recorded(sampled, 30 * number, version, moment)
        counts = sampled.progress
        tasks = counts.completed_tasks, counts.active_tasks, counts.failed_tasks, counts.total_tasks
        spilled = sampled.stages.spilled_bytes > 0
        seen.append((sampled.activity, tasks, counts.completed_jobs, sampled.executors, spilled))
    assert seen == [
        ("Idle", (0, 0, 0, 0), 0, 2, False),
        ("Tasks", (16, 2, 1, 24), 1, 2, False),
        ("Idle", (22, 0, 1, 22), 3, 2, True),
        ("Idle", (30, 0, 1, 30), 5, 2, True),
        ("Idle", (38, 0, 1, 38), 6, 1, True),
    ]
    assert (sampled.stages.count, sampled.stages.most_tasks, sampled.is_stream) == (7, 8, False)
    assert sampled.executor.process_metrics is (version in WITH_PROCESS_METRICS)
    assert 50 < sampled.executor.heap < 1024


def test_a_real_idle_stream_is_known_as_one_and_a_thousand_jobs_count_once():
    assert recorded(None, 0, "4.0.4", "idle-stream").is_stream
    twice = recorded(recorded(None, 0, "4.0.4", "many-jobs"), 30, "4.0.4", "many-jobs")
    assert (twice.progress.completed_jobs, twice.stages.count, twice.lasted) == (1000, 1000, 30)


def test_the_first_answer():
    listed = [
        DRIVER | {"totalGCTime": 1, "totalDuration": 50},
        spark_executor(heap=50),
        spark_executor("2", slots=3, removed=4),
    ]
    stages = [stage(10, end=5, executorRunTime=30_000), stage(1, start=5, inputRecords=7)]
    assert sample(None, 10.5, ENDED, spark_job(1), stages=stages, executors=listed) == Sampled(
        pod_uid=UID,
        at=at(10),
        answered_at=at(10),
        activity=Activity.TASKS,
        since=at(10),
        progress=Progress(
            completed_tasks=11,
            active_tasks=2,
            failed_tasks=0,
            total_tasks=20,
            completed_stages=1,
            active_stages=1,
            completed_jobs=1,
            active_jobs=1,
            last_task_time=at(10),
        ),
        records=7,
        stages_under_way=True,
        longest_task=3,
        executors=1,
        tasks_per_executor=3,
        driver=Peaks(heap=100),
        executor=Peaks(heap=50),
        driver_gc=0.02,
        clock=epoch(10.5),
        slot_time=33_000,
        jobs=EndedJobs(until=epoch(5), completed=1, completed_stages=1, completed_tasks=10),
        stages=EndedStages(until=epoch(5), count=1, reported=1, run_time=30_000, most_tasks=10),
    )


def test_later_answers_add_up_by_the_drivers_own_clock():
    one = spark_job(numActiveTasks=1)
    third = sample(sample(sample(None, 10, LIVE), 20, LIVE), 25, one)
    assert (third.slot_time, third.busy_time, third.clock) == (50_000, 25_000, epoch(25))
    back = sample_of(answers(1, [LIVE], executors=[]), third, 30)
    assert (back.slot_time, back.busy_time, back.clock) == (50_000, 25_000, epoch(25))
    assert (back.driver, back.executor) == (Peaks(heap=100), Peaks(heap=200))
    assert (back.tasks_per_executor, back.driver_gc) == (2, 0)


@cases(
    ("jobs", "executors", "expected"),
    {
        "no job": ([ENDED], [DRIVER], "Idle"),
        "only the driver": ([LIVE], [DRIVER], "NoExecutors"),
        "a dead executor": ([LIVE], [DRIVER, spark_executor(removed=1)], "NoExecutors"),
        "a local master": ([LIVE], [spark_executor("driver", slots=1)], "Tasks"),
        "a micro-batch": ([spark_job(description=BATCH + "7")], None, "Tasks"),
        "a continuous stream": ([spark_job(description=BATCH + "init")], None, "Receiving"),
        "a receiver": (
            [spark_job(description="Streaming job running receiver 0"), ENDED],
            None,
            "Receiving",
        ),
        "and a batch": ([spark_job(description=BATCH + "init"), LIVE], None, "Tasks"),
    },
)
def test_the_activity(jobs, executors, expected):
    assert sample(None, 9, *jobs, executors=executors or [spark_executor()]).activity == expected


@pytest.mark.parametrize("text", [BATCH + "7", "Streaming job from [output operation 0]"])
def test_a_stream_stays_one_after_spark_has_forgotten_its_jobs(text):
    assert sample(sample(None, 0, LIVE, spark_job(description=text)), 30).is_stream
    assert not sample(None, 0, spark_job(description="load Streaming job from x")).is_stream


@pytest.mark.parametrize(("gap", "counted"), [(-5, 0), (0, 0), (1, 1), (90, 90), (91, 0)])
def test_time_counts_only_between_answers_that_are_close(gap, counted):
    later = sample(sample(sample(None, 0), 10), 10 + gap)
    assert (later.since, later.lasted) == (at(0), 10 + counted)


@cases(
    ("jobs", "stages", "last_task"),
    {
        "a task finishes": ([spark_job(2, numFailedTasks=1)], [], 60),
        "a task fails": ([spark_job(1, numFailedTasks=2)], [], 60),
        "one of each": ([spark_job(2, numFailedTasks=2)], [], 60),
        "a record moves": ([spark_job(1, numFailedTasks=1)], [stage(inputRecords=1)], 0),
        "jobs without tasks end": (
            [
                spark_job(1, numFailedTasks=1),
                spark_job(end=50),
                spark_job(end=50, status="FAILED"),
            ],
            [],
            0,
        ),
    },
)
def test_any_progress_starts_the_count_again_and_shows_how_long_tasks_take(jobs, stages, last_task):
    stuck = spark_job(1, numFailedTasks=1)
    later = sample(sample(sample(None, 0, stuck), 30, stuck), 60, *jobs, stages=stages)
    assert (later.since, later.lasted, later.progress.last_task_time) == (at(60), 0, at(last_task))
    assert (later.longest_task, later.longest_idle) == (30, 0)


def test_no_task_has_finished_until_one_has():
    assert sample(sample(None, 0, LIVE), 30, LIVE).progress.last_task_time is None


def test_the_longest_pause_of_each_kind_is_kept():
    sampled = None
    for now, *jobs in [0], [40], [50, LIVE], [70, LIVE], [80], [85], [90, LIVE], [91, LIVE], [95]:
        sampled = sample(sampled, now, *jobs)
    assert (sampled.longest_idle, sampled.longest_task) == (40, 20)


def test_a_failed_sample_changes_nothing_else_and_its_time_does_not_count():
    answered = sample(sample(None, 0, LIVE), 10, LIVE)
    failed = unanswered(unanswered(answered, 20), 30, NoAnswer.TIMED_OUT)
    assert failed == replace(answered, at=at(30), failure=NoAnswer.TIMED_OUT, failing_since=at(20))
    back = sample(failed, 40, LIVE)
    assert (back.failure, back.failing_since, back.answered_at) == (None, None, at(40))
    assert (back.lasted, sample(back, 45, LIVE).lasted) == (10, 15)


@pytest.mark.parametrize("missing", ["application", "executors", "jobs"])
def test_half_a_sample_is_none(missing):
    half = replace(read(answers(0))[0], **{missing: None})
    expected = known(failure=NoAnswer.UNREADABLE, failing_since=at(0))
    assert sampled_after(None, UID, half, at(0)) == expected
    assert sampled_after(None, UID, Reading(), at(0)) == expected


def test_only_a_driver_that_has_answered_can_be_refusing():
    assert unanswered(unanswered(None, 0, REFUSED), 30, REFUSED).activity is None
    refusing = unanswered(unanswered(sample(None, 0), 10, REFUSED), 40, REFUSED)
    assert (refusing.activity, refusing.since, refusing.lasted) == ("Refusing", at(10), 30)
    assert unanswered(unanswered(refusing, 50), 60, REFUSED).lasted == 30


@cases(
    ("stages", "expected"),
    {
        "none runs": ([], False),
        "each has finished a task": ([stage(1), stage(2)], True),
        "one has not": ([stage(1), stage(0)], False),
    },
)
def test_stages_are_under_way(stages, expected):
    assert sample(None, 9, LIVE, stages=stages).stages_under_way is expected


def test_a_costly_list_of_stages_is_left_alone_for_two_minutes():
    first = sample(None, 0, LIVE, stages=[stage(1, inputRecords=5)])
    costly = sample(first, 10, ENDED, LIVE, stages=NoAnswer.TOO_LARGE)
    assert (costly.failure, costly.records, costly.stages_not_before) == (None, 5, at(130))
    assert sample(costly, 20, LIVE, stages=NoAnswer.NOT_OK).stages_not_before == at(130)
    stages = [stage(10, end=5, inputRecords=9), stage(1)]
    waiting = sample(costly, 20, LIVE, stages=stages)
    assert (waiting.stages, waiting.stages_not_before) == (EndedStages(most_tasks=10), at(130))
    again = sample(waiting, 130, spark_job(numCompletedStages=1), stages=stages)
    assert (again.stages.count, again.stages.reported) == (1, 2)
    assert (again.stages_not_before, again.records) == (None, 0)


@given(st.lists(HOSTILE, min_size=1, max_size=3))
def test_whatever_a_job_answers_only_numbers_that_json_keeps_are_stored(rounds):
    sampled = None
    for number, found in enumerate(rounds):
        sampled = sample_of(found, sampled, 30 * number)
        stall_of(replace(sampled, lasted=LARGEST), 0, JobHistory(last=at(0)), 1)
        assert json.decode(json.encode(sampled), type=Sampled) == sampled
        own = {UID, *Activity, *NoAnswer}
        for leaf in leaves(json.decode(json.encode(sampled))):
            is_text = isinstance(leaf, str)
            assert (leaf in own or leaf.startswith("2030-")) if is_text else 0 <= leaf <= LARGEST


def test_a_stage_counts_while_it_runs_since_its_end_may_not_be_seen():
    used = {"executorRunTime": 7, "jvmGcTime": 2, "diskBytesSpilled": 5}
    first = sample(None, 9, LIVE, stages=[stage(**used), stage(**used), stage(end=5, **used)])
    assert first.active_stages == ActiveStages(run_time=14, gc_time=4, spilled_bytes=10)
    later = sample(first, 20)
    assert (later.active_stages, later.stages.most_tasks) == (ActiveStages(), 20)


def test_time_without_the_active_stages_counts_for_no_stall_of_tasks():
    blind = {"stages": NoAnswer.TIMED_OUT}
    assert sample(sample(None, 0, LIVE), 30, LIVE, **blind).lasted == 0
    blind |= {"executors": [DRIVER]}
    assert sample(sample(None, 0, LIVE, **blind), 30, LIVE, **blind).lasted == 30
