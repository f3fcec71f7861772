"""What applications and pods have to add to their namespace's record."""

import pytest
from msgspec.structs import replace

from stoker.core.api.measured import Peaks
from stoker.core.api.record import DELETED, Counted, RecordedRun
from stoker.core.api.usage import Usage
from stoker.core.application.stopping.record_wait import short_key
from stoker.core.effects.observed import Observed
from stoker.core.kube import labels
from stoker.core.kube.pods import Container, follow
from stoker.core.namespace.record_entries import (
    Entry,
    entries_of,
    is_driver,
    job_name,
    mark,
    of_deleted,
    of_driver,
    pushed_out,
)
from tests.support.builders import app, at, pod, when
from tests.support.conversation import Job
from tests.support.measurements import running, sample
from tests.support.recorded import driver_of, job, past, server_pod

NONE = Counted()
FIRST = short_key("job-1")
AIRFLOW = {"labels": {"dag_id": "etl", "task_id": "load"}}


def used(seconds, **more):
    return Usage(
        core_seconds=seconds, memory_gib_seconds=2 * seconds, gpu_seconds=3 * seconds, **more
    )


def run(start, end, **more):
    usual = {"name": "job", "job": "job", "number": 1, "spark_application_id": "job-1"}
    return RecordedRun(start=at(start), end=at(end), **usual | {"usage": used(end - start)} | more)


def around(*pods):
    return lambda app: Observed(
        pods=tuple(p for p in pods if p.meta.labels.app_name == app.meta.name)
    )


def entries(*objects, now=100, counted=NONE, **more):
    return list(entries_of(objects, around(driver_of()), counted, at(now), **more))


def deleted(item, *pods, counted=NONE, is_current=True):
    return of_deleted(item, around(*pods), counted, at(100), is_current)


def test_a_job_is_a_schedule_or_else_a_label_or_else_a_task_or_else_a_name():
    owners = [{"kind": "Other", "name": "x"}, {"kind": "ScheduledSparkApplication", "name": "cron"}]
    marks = {labels.SCHEDULE_NAME: "labelled", "stoker.dev/job": "named"} | AIRFLOW["labels"]
    found = [job_name(app({"ownerReferences": owners, "labels": marks}))]
    while marks:
        found.append(job_name(app({"labels": marks})))
        del marks[next(iter(marks))]
    assert found == ["schedule/cron", "schedule/labelled", "named", "airflow/etl/load", "job"]


def test_airflow_labels_the_driver():
    marks = AIRFLOW["labels"] | {"spark_kubernetes_operator": "True"}
    assert job_name(app(driver={"labels": marks})) == "airflow/etl/load"
    assert job_name(app({"labels": {"task_id": "own"}}, driver={"labels": marks})).endswith("/own")
    assert job_name(app(driver={"labels": marks | {"dag_id": 1}})) == "job"
    assert job_name(app(driver={"labels": marks | {"task_id": ""}})) == "job"
    assert job_name(app(driver={"labels": marks | {"dag_id": "d" * 999}})) == "airflow/" + "d" * 127
    assert job_name(app(driver=AIRFLOW)) == "job"


def test_an_ended_run_and_a_live_one():
    cause = {"class": "TaskFailed", "message": "too little"}
    failed = past(1, 0, 40, "Failed", reason="exit 1", cause=cause, noticed=when(90))
    both = job(failed, live=50)
    found = list(entries_of([both], around(driver_of(number=2, start=50)), NONE, at(100.5)))
    assert found == [
        Entry(
            FIRST, run(0, 40, outcome="Failed", cause="TaskFailed", message="too little"), at(90)
        ),
        Entry(short_key("job-2"), run(50, 100, number=2, spark_application_id="job-2")),
    ]
    assert entries(job(past(1, 0, 40, reason="why"))) == [
        Entry(FIRST, run(0, 40, outcome="Succeeded", message="why"), at(40))
    ]


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("a" * 200, "a" * 200),
        ("a" * 201, "a" * 200),
        ("<" * 40, "<" * 33),
        ("aaa" + "é" * 40, "aaa" + "é" * 32),
        ("aa" + '"' * 40, "aa" + '"' * 33),
    ],
)
def test_a_message_is_cut_by_the_size_that_the_api_server_stores(message, kept):
    assert entries(job(past(1, 0, 1, reason=message)))[0].run.message == kept


def test_a_run_with_no_id_goes_by_the_applications_uid():
    [refused] = entries(job(past(3, 0, 0, "Refused", usage=None, sparkApplicationId=None)))
    assert (refused.key, refused.run.usage) == (short_key("job/3"), Usage())
    unnamed = {"sparkApplicationId": None, "submissionID": None, "lastSubmissionAttemptTime": None}
    assert entries(job(live=0, status=unnamed)) == [
        Entry(short_key("job/1"), run(100, 100, usage=Usage(), spark_application_id=""))
    ]
    assert entries(job(live=0, status=unnamed | {"stoker": None})) == []
    assert entries(job(live=0, status={"stoker": None}))[0].key == FIRST


def test_a_run_that_ended_under_kubeflow_long_ago_counts_with_unknown_usage():
    status = {"applicationState": {"state": "COMPLETED"}, "sparkApplicationId": "job-1"}
    taken_over = Job(status=status | {"terminationTime": when(0)})
    taken_over.talk(1000)
    [entry] = entries(taken_over.subject, now=1001, counted=Counted(before=at(900)))
    assert (entry.key, entry.noticed, entry.run.usage) == (FIRST, at(1000), Usage(lower_bound=True))


@pytest.mark.parametrize(("now", "noticed"), [(70, None), (71, when(71))])
def test_a_status_says_when_a_run_was_noticed_only_if_that_was_late(now, noticed):
    late = Job().running().drive("Failed", finished=10)
    late.talk(now)
    assert late.status["runs"][0].get("noticed") == noticed


def test_what_has_nothing_to_add():
    ended = job(past(1, 0, 40))
    assert entries(ended, counted=Counted(ended={FIRST: at(40)})) == []
    assert entries(ended, counted=Counted(before=at(41))) == []
    assert entries(job(live=0, managedBy="kueue.x-k8s.io/multikueue"), driver_of(), app()) == []


def test_only_so_many_new_live_runs_are_summed():
    apps = [job(name=name, live=0) for name in "abcde"]
    counted = Counted(live={short_key("a-1"): run(0, 0), short_key("e-1"): run(0, 0)})
    assert [each.run.name for each in entries(*apps, counted=counted, most_new=2)] == [*"abce"]


def test_the_oldest_of_ten_runs_may_have_had_others_before_it():
    def flags(first, last):
        runs = (past(number, 0, 1) for number in range(first, last + 1))
        return [each.run.number for each in entries(job(*runs)) if each.earlier_lost]

    assert (flags(1, 10), flags(2, 11), flags(3, 11)) == ([], [2], [])


def test_a_run_that_the_eleventh_pushes_out():
    runs = [past(number, 0, 1) for number in range(1, 12)]
    old, new = job(*runs[:10]), job(*runs)
    assert [each.key for each in pushed_out(old, new, NONE)] == [FIRST]
    assert pushed_out(old, new, Counted(ended={FIRST: at(1)})) == []
    assert pushed_out(None, new, NONE) == pushed_out(old, server_pod(), NONE) == []


def test_a_mark_changes_when_a_run_starts_or_ends():
    first = past(1, 0, 1)
    assert mark(job(first, live=2)) == (2, True)
    assert len({mark(each) for each in (app(), job(live=0), job(first), job(first, live=2))}) == 4
    assert len({mark(each) for each in (None, server_pod(), server_pod(phase="Failed"))}) == 3
    assert mark(job(live=0)) == mark(
        job(live=0, status={"applicationState": {"state": "SUBMITTED"}})
    )
    unmarked = (None, app(), driver_of(), job(first, managedBy="kueue.x-k8s.io/multikueue"))
    assert {mark(each) for each in unmarked} == {None}


def test_deletion_in_mid_run():
    first, *_ = deleted(job(live=0), driver_of())
    assert first == Entry(FIRST, run(0, 100, outcome=DELETED), at(100))
    assert deleted(job(past(1, 0, 40))) == entries(job(past(1, 0, 40)))
    assert deleted(job(past(1, 0, 40)), driver_of(), counted=Counted(before=at(41))) == []


def test_a_cache_that_had_fallen_behind_knows_neither_the_end_nor_the_usage():
    first, *_ = deleted(job(live=0), driver_of(), is_current=False)
    unknown = run(0, 100, outcome=DELETED, usage=Usage(lower_bound=True))
    assert first == Entry(FIRST, unknown, at(-60))


def test_a_driver_that_exited_just_before_the_deletion_gives_the_outcome():
    def outcome(phase, app=job(live=0), **metadata):  # noqa: B008
        [first, *_] = deleted(app, driver_of(phase=phase, finished=99, **metadata))
        return first.run.outcome, first.run.message, first.run.usage.core_seconds

    assert outcome("Succeeded") == ("Succeeded", "", 99)
    assert outcome("Failed") == (
        "Failed",
        "driver container failed with ExitCode: 1, Reason: Error",
        99,
    )
    wordy = replace(driver_of(phase="Failed", finished=99), cause="x" * 300)
    assert len(deleted(job(live=0), wordy)[0].run.message) == 200
    killed = {"deletionTimestamp": when(120), "deletionGracePeriodSeconds": 30}
    assert outcome("Failed", **killed) == (DELETED, "", 99)
    assert outcome("Failed", job(past(1, 0, 40, "Restarted"))) == ("Restarted", "", 40)


def test_a_run_that_ended_just_before_the_deletion_keeps_its_measurements_and_its_size():
    sized = sample(running({"annotations": {"stoker.dev/right-size": "true"}}))
    sized.drive("Succeeded", started=1, finished=610)
    observed = Observed(
        pods=(pod(sized.get("job-driver")),), sampled=replace(sized.sampled, driver=Peaks(heap=7))
    )
    entry, *_ = of_deleted(sized.subject, lambda _: observed, NONE, at(650), is_current=True)
    assert (entry.run.measured.driver, entry.run.measured.seconds) == (Peaks(heap=7), 609)
    assert entry.resized.asked == entry.run.measured.sizing.size


UNRECORDED = run(0, 100, number=0, outcome=DELETED, usage=used(100, lower_bound=True))


def test_a_driver_counts_even_if_its_application_went_before_its_status_had_the_run():
    new = app({"uid": "job", "labels": {"stoker.dev/job": "named"}})
    others = driver_of(number=2, ownerReferences=[{"uid": "other"}])
    assert deleted(new, driver_of(), others) == [
        Entry(FIRST, replace(UNRECORDED, job="named"), at(-60))
    ]
    for named_so in (None, app({"uid": "another"})):
        assert of_driver(driver_of(), named_so, NONE, at(100)) == [
            Entry(FIRST, UNRECORDED, at(-60))
        ]
    scheduled = driver_of(labels={labels.SCHEDULE_NAME: "cron"})
    assert of_driver(scheduled, None, NONE, at(100))[0].run.job == "schedule/cron"


def test_drivers_that_add_nothing():
    assert of_driver(driver_of(), job(live=0), NONE, at(100)) == []
    assert of_driver(driver_of(), None, Counted(ended={FIRST: at(50)}), at(100)) == []
    assert of_driver(driver_of(ownerReferences=None), None, NONE, at(100)) == []
    for marks in (
        {labels.ROLE: labels.EXECUTOR},
        {labels.APP_NAME: None},
        {labels.FINGERPRINT: None},
        {labels.RESTORE_NAME: "last-night"},
    ):
        assert of_driver(driver_of(labels=marks), None, NONE, at(100)) == []
    assert not is_driver(job(live=0))


def test_each_pod_of_a_connect_server_is_an_entry():
    server = run(10, 100, name="sc", job="server/sc", number=0, spark_application_id="")
    assert entries(server_pod(start=10), server_pod("sc-exec-1", 10)) == [
        Entry(short_key("sc-server"), server),
        Entry(short_key("sc-exec-1"), replace(server, is_executor=True)),
    ]
    assert deleted(server_pod(start=10)) == [
        Entry(short_key("sc-server"), replace(server, outcome=DELETED), at(100))
    ]
    assert entries(server_pod(creationTimestamp=None))[0].run.start == at(100)


def test_a_server_that_failed_before_its_deletion_has_failed():
    failed = server_pod(phase="Failed", finished=50)
    last = server_pod(phase="Failed", finished=50, deletionTimestamp=when(51))

    def end(earlier):
        [entry] = deleted(follow(earlier, last))
        return entry.run.outcome, entry.run.message

    def beside(*containers):
        return replace(failed, phase="Running", containers=containers)

    crashed = ("Failed", "the server failed: ExitCode: 1, Reason: Error")
    spark, sidecar = failed.containers[0], Container(name="proxy")
    assert end(failed) == end(beside(sidecar, spark)) == crashed
    assert end(beside(replace(spark, name="own"), sidecar)) == crashed
    assert end(replace(failed, containers=())) == ("Failed", "the server failed: no reason given")
    assert len(end(replace(failed, cause="x" * 300, containers=()))[1]) == 200
    only_sidecar_failed = beside(replace(spark, name="proxy"), replace(spark, exit=None))
    assert end(server_pod()) == end(only_sidecar_failed) == (DELETED, "")


def test_a_connect_pods_run_ends_when_its_container_exits():
    pods = (server_pod(name, phase="Succeeded", finished=50) for name in ("sc-server", "sc-exec-1"))
    assert [each.run.end for each in entries(*pods)] == [at(50), at(50)]


def test_a_connect_pods_end_is_always_at_the_same_time():
    def end(phase, finished, now=100, **metadata):
        [entry] = entries(server_pod(start=10, phase=phase, finished=finished, **metadata), now=now)
        assert entry.key == short_key("sc-server")
        return entry.run.outcome, entry.noticed

    assert end("Succeeded", 50) == ("Succeeded", at(50))
    assert end("Failed", 50, deletionTimestamp=when(99)) == (DELETED, at(50))
    assert (
        end("Failed", None)
        == end("Failed", None, now=999)
        == end("Failed", 5)
        == ("Failed", at(10))
    )
    assert end("Failed", 500) == end("Failed", 500, now=999) == ("Failed", at(500))
    assert entries(server_pod(phase="Failed", finished=50), counted=Counted(before=at(51))) == []
