"""A running application's progress and stalls, from the samples to its status."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import json

from stoker.core.api.measured import JobHistory
from stoker.core.api.record import Counted, Recording
from stoker.core.api.sampled import NoAnswer
from stoker.core.application.sampling.rest_api import LARGEST
from stoker.core.application.sampling.running import history_of
from tests.core.application.sampling.drivers import (
    BATCH,
    DRIVER,
    sample,
    sample_of,
    spark_executor,
    spark_job,
    stage,
    unanswered,
)
from tests.core.application.sampling.hostile import HOSTILE, SECRET, leaves
from tests.support.builders import at, executor, merged, when
from tests.support.conversation import REST, Job
from tests.support.queues import limit_range, rules
from tests.support.tables import cases

WRITE = "write RUNNING"
TIMEOUT = {"annotations": {"stoker.dev/stall-timeout": "10m"}}
RETRY = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 5}


def hung(earlier, now):
    return sample(earlier, now, spark_job(1), stages=[stage(1)])


def without_executors(earlier, now):
    return sample(earlier, now, spark_job(), executors=[DRIVER])


def idle(earlier, now):
    return sample(earlier, now, spark_job(10, end=1))


def stopped(earlier, now):
    return unanswered(earlier, now, NoAnswer.REFUSED) if earlier else idle(None, now)


def with_history(job, name="job", **fields):
    job.recording = Recording(Counted(), at(0), {name: JobHistory(last=at(0), **fields)})
    return job


def watch(job, driver, until, start=60, every=60):
    """Samples the driver, with a pass after each. Returns what each pass said, by its time."""
    said = {}
    for now in range(start, until + 1, every):
        job.sampled = driver(job.sampled, now)
        said[now] = job.talk(now)
    return said


def writes(said):
    return [now for now, lines in said.items() if WRITE in lines]


def test_progress_is_written_at_most_every_30_seconds_and_only_on_change():
    job = Job().running()
    said = watch(job, lambda s, now: sample(s, now, spark_job(min(now, 60), 99)), 200, 10, 10)
    assert writes(said) == [10, 40, 70]
    assert said[20] == [REST]
    assert (said[40], said[80]) == ([WRITE, REST], [REST])
    assert job.status["progress"] == {
        "completedTasks": 60,
        "activeTasks": 2,
        "failedTasks": 0,
        "totalTasks": 99,
        "activeStages": 1,
        "activeJobs": 1,
        "lastTaskTime": when(60),
    }
    assert (job.ledger["progressAt"], job.ledger["sampled"]["at"]) == (when(70), when(70))


def test_a_recurring_job_says_how_long_it_usually_takes():
    for name, expected in ("job", 70), ("other", None):
        job = with_history(Job().running(), name, seconds=(900, 60, 70))
        watch(job, hung, 60)
        assert job.status["progress"].get("usualSeconds") == expected


@cases(
    ("driver", "reason", "named"),
    {
        "no executor": (without_executors, "NoExecutors", 180),
        "no task finishes": (hung, "NoTaskFinished", 360),
        "idle executors": (idle, "IdleExecutors", 360),
        "Spark has stopped": (stopped, "SparkStopped", 240),
    },
)
def test_each_stall_is_named_once_and_without_a_timeout_the_run_goes_on(driver, reason, named):
    job = with_history(Job().running())
    said = watch(job, driver, 1200)
    status, found, message = job.condition("Stalled")
    assert (status, found, job.state, writes(said)[-1]) == ("True", reason, "RUNNING", named)
    assert (said[named], " since 2030-" in message) == (
        [WRITE, f"Warning Stalled: {message}", REST],
        True,
    )
    watch(job, lambda earlier, now: sample(earlier, now, spark_job(5)), 1260, 1260)
    assert job.condition("Stalled") is None


def slow(earlier, now):
    """Each task takes 20 minutes."""
    done = now // 1200
    return sample(
        earlier, now, spark_job(done), stages=[stage(done, executorRunTime=done * 1_200_000)]
    )


@cases(
    ("driver", "metadata"),
    {
        "slow tasks": (slow, None),
        "one long task that reads on": (
            lambda s, now: sample(s, now, spark_job(1), stages=[stage(1, inputRecords=now)]),
            TIMEOUT,
        ),
        "an idle stream": (
            lambda s, now: sample(s, now, spark_job(1, end=1, description=BATCH + "0")),
            TIMEOUT,
        ),
        "behind a NetworkPolicy": (unanswered, TIMEOUT),
        "it never listens": (lambda s, now: unanswered(s, now, NoAnswer.REFUSED), TIMEOUT),
        "it stops answering": (lambda s, now: (unanswered if s else hung)(s, now), TIMEOUT),
    },
)
def test_what_is_never_taken_for_stalled(driver, metadata):
    job = with_history(Job(metadata).running())
    said = watch(job, driver, 3600, every=90)
    assert not [line for lines in said.values() for line in lines if "Stalled" in line]
    assert job.state == "RUNNING"


@pytest.mark.parametrize("phases", [["Running"], ["Pending"], ["Running", "Pending"]])
def test_spark_has_not_stopped_while_it_has_executors(phases):
    job = Job().running().put(*(executor(n + 1, phase) for n, phase in enumerate(phases)))
    watch(job, stopped, 600)
    assert job.condition("Stalled") is None


@pytest.mark.parametrize(("phase", "is_named"), [("Succeeded", True), ("Failed", False)])
def test_without_a_record_the_applications_own_runs_say_that_it_finishes(phase, is_named):
    job = Job(restartPolicy={"type": "Always"}).running()
    job.drive(phase, finished=5).talk(5)
    job.remove().running(30)
    watch(job, lambda earlier, now: sample(earlier, now, uid="job-driver-uid+"), 600)
    assert bool(job.condition("Stalled")) is is_named
    assert history_of(job.subject, None) == (JobHistory(last=at(5)) if is_named else None)


def test_a_stall_outlasts_one_lost_sample_but_not_a_minute_of_them():
    job = Job().running()
    watch(job, hung, 360)
    watch(job, unanswered, 420, 420)
    assert job.condition("Stalled")
    watch(job, unanswered, 480, 480)
    assert (job.condition("Stalled"), job.ledger["sampled"]["failure"]) == (None, "Unreachable")


def test_a_driver_that_never_answers_causes_one_write():
    job = Job().running()
    assert writes(watch(job, unanswered, 900, 30, 30)) == [90]
    assert ("progress" in job.status, "sizing" in job.ledger) == (False, False)


@pytest.mark.parametrize(
    ("driver", "reason", "end"),
    [
        (hung, "NoTaskFinished", 660),
        (without_executors, "NoExecutors", 660),
        (stopped, "SparkStopped", 720),
    ],
)
def test_a_stall_timeout_fails_the_run(driver, reason, end):
    job = Job(TIMEOUT).running()
    watch(job, driver, end - 60)
    assert job.state == "RUNNING"
    message = job.condition("Stalled")[2]
    said = watch(job, driver, end, end)[end]
    assert "delete Pod job-driver" in said
    assert not [line for line in said if line.startswith("Warning Stalled")]
    job.remove().talk(end + 1)
    run = job.status["runs"][0]
    assert (job.state, job.condition("Stalled"), run["outcome"]) == ("FAILED", None, "Failed")
    assert run["reason"] == f"the run stalled for 10m: {message}"
    assert (run["cause"]["class"], run["cause"]["reason"]) == ("Stalled", reason)
    assert job.status["progress"]["activeTasks"] == 0


def test_the_restart_policy_then_applies_and_the_next_run_starts_afresh():
    job = Job(TIMEOUT, restartPolicy=RETRY).running()
    watch(job, hung, 660)
    job.remove().running(670).talk(680)
    used = job.subject.status.ledger.retries_used
    assert (job.state, job.ledger["run"], used.failures) == ("RUNNING", 2, 1)
    assert ("progress" in job.status, job.condition("Stalled")) == (False, None)


def test_idle_executors_never_stop_a_run():
    job = with_history(Job(TIMEOUT).running())
    watch(job, idle, 1200)
    assert (job.state, job.condition("Stalled")[1]) == ("RUNNING", "IdleExecutors")


def test_a_short_timeout_replaces_the_usual_wait():
    job = Job({"annotations": {"stoker.dev/stall-timeout": "1m"}}).running()
    said = watch(job, hung, 120)
    assert job.outcomes() == ["Failed"]
    assert f"Warning Stalled: {job.status['runs'][0]['reason']}" in said[120]


def test_a_stalled_run_ends_with_its_latest_progress():
    job = Job({"annotations": {"stoker.dev/stall-timeout": "10s"}}).running()
    watch(job, lambda s, now: sample(s, now, spark_job(min(now, 70), 99)), 80, 60, 10)
    assert (job.outcomes(), job.status["progress"]["completedTasks"]) == (["Failed"], 70)


def test_no_more_tasks_are_active_than_the_live_executors_have_room_for():
    executors = [DRIVER, spark_executor(slots=1), spark_executor("2", removed=1)]
    assert sample(None, 5, spark_job(), executors=executors).progress.active_tasks == 1


def test_the_time_is_stored_for_a_new_leader_only_while_a_timeout_counts():
    assert writes(watch(Job(TIMEOUT).running(), idle, 900)) == [60, 360, 660]
    assert writes(watch(Job().running(), idle, 900)) == [60]


def test_turning_the_collector_off_takes_back_what_it_said():
    job = Job(TIMEOUT).running()
    watch(job, hung, 360)
    job.flags = type(job.flags)(collector=False)
    assert (job.talk(400), job.talk(999)) == ([WRITE, REST], [REST])
    assert ("progress" in job.status, job.condition("Stalled")) == (False, None)


def test_settings_that_need_samples_say_so_when_there_will_be_none():
    said = "\n".join(Job(TIMEOUT, sparkConf={"spark.ui.enabled": "false"}).talk(0))
    assert "stall-timeout has no effect, since spark.ui.enabled is false" in said
    assert "no effect" not in "\n".join(Job(TIMEOUT).talk(0))


def test_a_driver_on_its_nodes_network_is_not_sized_and_says_so():
    job = Job({"annotations": {"stoker.dev/right-size": "true"}}, driver={"hostNetwork": True})
    said = "\n".join(job.talk(0))
    assert ": right-size has no effect, since the driver is on its node's network" in said


def test_a_sample_with_no_write_of_its_own_goes_with_the_next_write():
    job = Job().running()
    assert writes(watch(job, hung, 80, every=20)) == [60]
    job.put(executor(1)).talk(81)
    assert job.ledger["sampled"]["at"] == when(80)


def test_a_run_is_measured_up_to_its_last_sample_even_if_that_was_never_stored():
    job = Job().running()
    assert writes(watch(job, hung, 120)) == [60]
    job.drive("Succeeded", finished=126).talk(126)
    assert job.status["runs"][0]["measured"]["seen"] == 0.872


def test_a_run_keeps_what_was_measured_with_the_size_that_it_had():
    job = Job(driver={"memory": "4g"}).running()
    job.rules = rules({}, limit_range(min={"memory": "1408Mi"}))
    watch(job, hung, 60)
    job.rules = rules({})
    watch(job, lambda s, now: sample(s, now, spark_job(2)), 120, 120)
    job.drive("Succeeded", finished=126).talk(126)
    measured = job.status["runs"][0]["measured"]
    sizes = [measured["sizing"][each]["driverMemoryMiB"] for each in ("size", "least")]
    assert (measured["seen"], measured["executor"], sizes) == (
        0.872,
        {"heapMiB": 200},
        [4096, 1024],
    )
    assert not {"progress", "sampled", "sizing", "progressAt"} & {*job.status, *job.ledger}


def test_the_size_is_never_taken_from_a_spec_that_the_run_did_not_have():
    job = Job().running()
    job.document = merged(job.document, {"status": {"stoker": {"fingerprint": "v2-other"}}})
    watch(job, hung, 60)
    assert "sizing" not in json.encode(job.status).decode()


@settings(max_examples=25)
@given(st.lists(HOSTILE, min_size=1, max_size=3))
def test_whatever_a_job_answers_its_status_can_be_read_and_has_none_of_its_text(rounds):
    job = Job(TIMEOUT).running()
    for number, replies in enumerate(rounds, 1):
        job.sampled = sample_of(replies, job.sampled, 30 * number)
        job.talk(30 * number)
        assert job.talk(30 * number) == [REST]
        assert job.subject.status.progress == job.sampled.progress
    job.drive("Succeeded", finished=99).talk(99)
    assert bool(job.subject.status.runs[0].measured) is bool(job.sampled.answered_at)
    assert SECRET not in json.encode(job.status).decode()
    assert all(0 <= n <= LARGEST for n in leaves(job.status) if isinstance(n, int | float))
