"""Stoker's own deletions wait up to a minute for the namespace's record."""

from stoker.core.api.record import Counted, Recording
from stoker.core.application.stopping.record_wait import awaits_record, short_key
from stoker.core.effects.observed import Observed
from tests.core.schedule.test_schedule import Cron, name, patch
from tests.support.builders import app, at, merged, when
from tests.support.conversation import Job
from tests.support.recorded import job, past

WAIT = "wait 3: its deletion waits up to a minute for the namespace's record"
DELETE = "delete SparkApplication job"
LACKING = Recording(Counted(), at(0))
KEY = short_key("job-1")


def waits(app, now, since=0, **counted):
    return awaits_record(app, Observed(recording=Recording(Counted(**counted), at(since))), at(now))


def test_the_keys_of_a_stored_record_never_change():
    assert KEY == "e3785d8c4f0c6adf"


def test_a_time_to_live_waits_for_the_record_but_at_most_a_minute():
    ended = Job(timeToLiveSeconds=0).running()
    ended.recording = LACKING
    ended.drive("Failed", finished=60)
    assert DELETE not in ended.talk(100)
    assert ended.remove("job-ui-svc", "job-driver").talk(159) == [WAIT]
    assert DELETE in ended.talk(160)
    key = short_key(ended.status["sparkApplicationId"])
    for recording in (None, Recording(Counted(ended={key: at(60)}), at(0))):
        ended.recording = recording
        assert DELETE in ended.talk(101)


def test_a_new_leader_has_its_own_minute():
    ended = job(past(1, 0, 5), status={"terminationTime": when(5)})
    assert [waits(ended, now, since=900) for now in (959, 960)] == [True, False]
    assert [waits(job(past(1, 0, 5)), now) for now in (59, 60)] == [True, False]


def test_the_record_has_old_ends_unless_it_still_has_the_run_as_live():
    ended = job(past(1, 0, 5))
    assert [waits(ended, 9, before=at(before)) for before in (5, 6)] == [True, False]
    assert waits(ended, 9, before=at(6), live={KEY: None})
    assert waits(job(past(1, 0, 5, noticed=when(7))), 9, before=at(6))
    assert waits(job(past(1, 0, 5), past(2, 5, 6), past(3, 6, 7)), 9, before=at(7))
    refused = job(past(1, 0, 5, sparkApplicationId=None))
    assert not waits(refused, 9, ended={short_key("job/1"): at(5)})


def test_a_live_run_need_only_be_known_and_no_run_needs_nothing():
    assert [waits(job(live=50), now) for now in (109, 110)] == [True, False]
    assert not waits(job(live=50), 51, live={KEY: None})
    unnamed = job(live=50, status={"sparkApplicationId": None})
    assert not waits(unnamed, 51, live={short_key("job/1"): None})
    assert not waits(app(), 0)


def with_status(cron, tick, **status):
    cron.run(tick).put(merged(cron.get(name(tick), "SparkApplication"), {"status": status}))
    cron.recording = LACKING
    return cron


def test_a_schedules_history_limit_waits():
    cron = Cron().ticked(60, 120).run(60, "COMPLETED").run(120, "COMPLETED")
    with_status(cron, 60, runs=[past(1, 60, 125)], terminationTime=when(125))
    deletion = f"delete SparkApplication {name(60)}"
    lines = cron.talk(130)
    assert (deletion in lines, lines[-1]) == (False, WAIT)
    cron.recording = Recording(Counted(ended={KEY: at(125)}), at(0))
    assert deletion in cron.talk(133)


def test_the_history_limit_holds_while_a_replacement_waits():
    cron = Cron(concurrencyPolicy="Replace").ticked(60).run(60, "COMPLETED")
    oldest = cron.get(name(60), "SparkApplication")
    cron.ticked(120).run(120, "COMPLETED").ticked(180).run(180, "RUNNING").put(oldest)
    with_status(cron, 180, sparkApplicationId="job-1", lastSubmissionAttemptTime=when(239))
    deleted = [line for line in cron.talk(240) if line.startswith("delete")]
    assert deleted == [f"delete SparkApplication {name(60)}"]


def test_a_replacement_waits_and_says_so():
    cron = Cron(concurrencyPolicy="Replace").ticked(60).run(60, "RUNNING")
    with_status(cron, 60, sparkApplicationId="job-1", lastSubmissionAttemptTime=when(119))
    acts = {f"delete SparkApplication {name(60)}", patch(120)}
    for now in (120, 123):
        lines = cron.talk(now)
        assert (acts.isdisjoint(lines), lines[-1]) == (True, WAIT)
        assert (
            cron.status["reason"]
            == "the run to be replaced waits up to a minute for the namespace's record"
        )
    cron.recording = Recording(Counted(live={KEY: None}), at(0))
    assert acts <= set(cron.talk(126))
