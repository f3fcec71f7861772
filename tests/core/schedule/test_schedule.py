import pytest
from msgspec import json

from stoker.adapters.zones import find_zone
from stoker.core.api.platform import Platform
from stoker.core.application.policy import Policy
from stoker.core.effects.steps import Delete, Patch, ReadAll
from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION
from stoker.core.schedule import lifecycle as schedule
from stoker.core.schedule.resource import decode_schedule, zone_name
from stoker.core.schedule.runs import run_name
from tests.support.builders import application, at, merged, when
from tests.support.conversation import REST, Conversation
from tests.support.goldens import assert_golden

TEMPLATE = application()["spec"]
EPOCH = int(at(0).timestamp())
PLATFORM = Platform()
LIST = "list sparkapplications"
WRITE = "write Scheduled"
IDLE = "the schedule was suspended, invalid or edited"


def name(tick):
    return f"cron-{EPOCH + tick}"


def waiting(now, tick):
    return f"wait {tick - now}: the next run is at {when(tick)}"


def started(tick):
    return f"Normal ScheduledRunStarted: Started {name(tick)} for {when(tick)}"


def skipped(first, last, why):
    ticks = f"run for {when(first)}" if first == last else f"runs for {when(first)} to {when(last)}"
    return f"Warning ScheduledRunSkipped: Skipped the {ticks}: {why}"


def missed(first, last):
    return skipped(
        first,
        last,
        "the operator was down, the schedule was suspended or the run was refused. "
        "Only the latest missed tick is run; `stoker backfill` runs the others",
    )


def patch(tick):
    return f"patch SparkApplication {name(tick)}"


class Cron(Conversation):
    """A schedule that ticks each minute."""

    def __init__(self, metadata=None, status=None, precision="seconds", platform=PLATFORM, **spec):
        def decide(subject, observed, now):
            policy = Policy(find_zone=find_zone, timestamp_precision=precision, platform=platform)
            return schedule.decide(subject, observed, policy, now)

        base = {
            "metadata": {"name": "cron", "namespace": "team", "uid": "cron-uid", "generation": 1},
            "spec": {"schedule": "* * * * *", "timeZone": "UTC", "template": TEMPLATE},
        }
        changes = {"metadata": metadata or {}, "spec": spec, "status": status}
        super().__init__(merged(base, changes), decode_schedule, decide)

    def ticked(self, *times):
        for now in times if self.status else (0, *times):
            self.talk(now)
        return self

    def run(self, tick, state=None, **metadata):
        changes = {"status": {"applicationState": {"state": state}}} if state else {}
        changes["metadata"] = {"resourceVersion": "9"} | metadata
        return self.put(merged(self.get(name(tick), "SparkApplication"), changes))

    @property
    def ledger(self):
        return self.status["stoker"]

    def record(self):
        """The record of ticks, as (first, last, outcome) with times in seconds."""
        return spans(self.subject.status.ledger.ticks)

    def notes(self, run):
        """A run's annotations, without their prefix."""
        notes = self.get(run, "SparkApplication")["metadata"]["annotations"]
        return {key.removeprefix("stoker.dev/"): text for key, text in notes.items()}

    def cut_short(self, now, step):
        """A pass whose call of this step is lost."""
        self.refusals[step] = 503, "away"
        self.talk(now)
        self.refusals.clear()
        return self

    def _respond(self, step, now):
        code, body = super()._respond(step, now)
        if code == 200 and isinstance(step, Patch):
            self.put(merged(self.get(step.name, "SparkApplication"), step.patch))
        if code == 200 and isinstance(step, Delete):
            self.remove(step.name)
        return code, body


def spans(ranges):
    def seconds(moment):
        return int(moment.timestamp()) - EPOCH

    return [(seconds(each.first), seconds(each.last), each.outcome) for each in ranges]


def test_a_run_inherits_right_sizing_but_never_a_size():
    cron = Cron({"annotations": {"stoker.dev/right-size": "true", "stoker.dev/next-size": "{}"}})
    cron.talk(10)
    cron.talk(60)
    assert cron.notes(name(60)).keys() & {"right-size", "next-size"} == {"right-size"}


def test_a_new_schedule_waits_for_its_first_tick_and_then_starts_one_run():
    texts = {"labels": {"team": "a"}, "annotations": {"stoker.dev/rerun": "1", "other": "b"}}
    cron = Cron(texts)
    assert cron.talk(10) == ["write Scheduled", waiting(10, 60)]
    assert cron.talk(59) == [waiting(59, 60)]
    assert cron.talk(60) == [
        LIST,
        f"create SparkApplication {name(60)}",
        "write Scheduled",
        started(60),
        patch(60),
        waiting(60, 120),
    ]
    assert cron.steps[0] == ReadAll(APPLICATION, labels.SCHEDULE_NAME, "cron")
    assert cron.status == {
        "scheduleState": "Scheduled",
        "nextRun": when(120),
        "lastRun": when(60),
        "lastRunName": name(60),
        "observedGeneration": 1,
        "stoker": {
            "timetable": "CRON_TZ=UTC * * * * *",
            "startedSinceSuccess": 1,
            "ticks": [
                {"first": when(60), "last": when(60), "outcome": "Running", "timetable": "7e953ab0"}
            ],
            "admitted": f"{name(60)}-uid",
            "tracksBackfills": True,
        },
    }
    assert_golden("schedule", "run", cron.steps[1].body)


@pytest.mark.parametrize("cached", [None, []])
@pytest.mark.parametrize("policy", ["Allow", "Forbid", "Replace"])
def test_a_crash_between_the_run_and_its_record_gives_no_second_run(policy, cached):
    cron = Cron(concurrencyPolicy=policy).ticked()
    cron.objects = Cron().ticked().cut_short(60, "write").objects
    assert cron.talk(70, cached=cached) == [LIST, WRITE, started(60), patch(60), waiting(70, 120)]


def test_after_downtime_only_the_latest_tick_is_made_up():
    assert Cron().ticked().talk(130)[1:] == [
        f"create SparkApplication {name(120)}",
        "write Scheduled",
        missed(60, 60),
        started(120),
        patch(120),
        waiting(130, 180),
    ]


def test_a_run_for_a_tick_that_has_not_come_serves_none():
    cron = Cron().ticked()
    cron.objects = Cron().ticked(120).objects
    assert f"create SparkApplication {name(60)}" in cron.talk(61)


def test_allow_lets_runs_overlap():
    assert [
        step for step in Cron().ticked(60).talk(120) if "delete" in step or "Skip" in step
    ] == []


def test_forbid_skips_a_tick_while_a_run_is_unfinished():
    cron = Cron(concurrencyPolicy="Forbid").ticked(60).run(60, "RUNNING")
    why = f"{name(60)} has not finished and concurrencyPolicy is Forbid"
    assert cron.talk(180) == [
        LIST,
        "write Scheduled",
        missed(120, 120),
        f"Warning ScheduledRunSkipped: Skipped the run for {when(180)}: {why}",
        waiting(180, 240),
    ]
    assert cron.record() == [(60, 60, "Running"), (120, 180, "Missing")]
    assert f"create SparkApplication {name(240)}" in cron.run(60, "FAILED").talk(240)


def test_a_skipped_tick_still_records_the_history():
    cron = Cron().ticked(60, 120).run(60, "COMPLETED").edit(concurrencyPolicy="Forbid")
    assert cron.talk(180).count("write Scheduled") == 1
    assert cron.status["pastSuccessfulRunNames"] == [name(60)]


def test_replace_deletes_unfinished_runs_first():
    cron = Cron().ticked(60, 120, 180).run(60, "FAILED").run(120, deletionTimestamp=when(200))
    assert cron.edit(concurrencyPolicy="Replace").talk(240)[1:] == [
        f"create SparkApplication {name(240)}",
        WRITE,
        started(240),
        f"delete SparkApplication {name(180)}",
        f"Normal ScheduledRunReplaced: Deleted the unfinished run {name(180)} to make way for "
        + name(240),
        patch(240),
        patch(60),
        waiting(240, 300),
    ]
    assert cron.steps[4] == Delete(APPLICATION, name(180), f"{name(180)}-uid")
    assert cron.record() == [(60, 180, "Failed"), (240, 240, "Running")]


def test_history_is_pruned_to_its_limits_newest_first():
    cron = Cron(successfulRunHistoryLimit=2).ticked(60, 120, 180, 240, 300, 360)
    for tick, state in zip(range(60, 361, 60), ["COMPLETED"] * 4 + ["FAILED"] * 2, strict=True):
        cron.run(tick, state)
    assert cron.run(240, deletionTimestamp=when(361)).talk(370) == [
        LIST,
        WRITE,
        *map(patch, (360, 240, 180, 120)),
        f"delete SparkApplication {name(60)}",
        f"delete SparkApplication {name(300)}",
        waiting(370, 420),
    ]
    assert cron.steps[-2] == Delete(APPLICATION, name(60), f"{name(60)}-uid", None, "9")
    assert cron.status["pastSuccessfulRunNames"] == [name(180), name(120)]
    assert cron.status["pastFailedRunNames"] == [name(360)]


def test_a_negative_history_limit_keeps_no_run_and_is_a_warning():
    cron = Cron(successfulRunHistoryLimit=-1, failedRunHistoryLimit=0)
    warnings = [each for each in cron.talk(0) if each.startswith("Warning")]
    assert [each.partition(": ")[2] for each in warnings] == [
        "spec.successfulRunHistoryLimit: a negative limit counts as 0, so no such run is kept"
    ]
    lines = cron.ticked(60, 120).run(60, "COMPLETED").run(120, "COMPLETED").talk(130)
    assert {f"delete SparkApplication {name(tick)}" for tick in (60, 120)} <= set(lines)


def test_runs_of_another_schedule_of_this_name_are_left_alone():
    cron = Cron({"uid": "new"}, concurrencyPolicy="Forbid").ticked()
    cron.objects = Cron(schedule="@every 1s").ticked(1).objects
    assert f"create SparkApplication {name(60)}" in cron.talk(60)


def test_a_suspended_schedule_rests_and_on_resuming_makes_up_one_run():
    cron = Cron().ticked(60).edit(suspend=True)
    assert cron.talk(70) == ["write Scheduled", REST]
    assert cron.run(60, "FAILED").talk(500) == [LIST, WRITE, patch(60), REST]
    assert cron.status["pastFailedRunNames"] == [name(60)]
    assert started(480) in cron.edit(suspend=False).talk(510)


def test_a_schedule_that_begins_suspended_owes_nothing():
    cron = Cron(suspend=True)
    assert (cron.talk(0), cron.status.get("nextRun")) == (["write Scheduled", REST], None)
    assert cron.talk(400) == [REST]
    lines = cron.edit(suspend=False).talk(500)
    assert lines == [LIST, WRITE, skipped(60, 480, IDLE), waiting(500, 540)]
    assert (cron.record(), "unservedSince" in cron.ledger) == ([(60, 480, "Missing")], False)


def test_an_edit_of_the_schedule_or_the_zone_takes_effect_at_once():
    cron = Cron(schedule="@daily").ticked()
    assert cron.edit(schedule="30 * * * *").talk(10)[-1] == waiting(10, 1800)
    assert cron.edit(timeZone="Asia/Kathmandu").talk(10)[-1] == waiting(10, 2700)
    assert cron.edit(schedule="TZ= 30 * * * *").talk(10)[-1] == waiting(10, 1800)
    assert cron.edit(schedule="@hourly").talk(2000)[-1] == waiting(2000, 4500)


def test_an_invalid_schedule_says_why_once_and_an_edit_cures_it():
    cron = Cron().ticked().edit(concurrencyPolicy="Queue")
    why = "spec.concurrencyPolicy: expected Allow, Forbid or Replace"
    rest = "wait 3600: the spec is invalid"
    assert cron.talk(10) == ["write FailedValidation", f"Warning FailedValidation: {why}", rest]
    assert (cron.status["reason"], cron.status.get("nextRun"), cron.talk(11)) == (why, None, [rest])
    assert cron.status["observedGeneration"] == 2
    lines = cron.edit(concurrencyPolicy=None).talk(100)
    assert lines == [LIST, WRITE, skipped(60, 60, IDLE), waiting(100, 120)]
    assert "reason" not in cron.status


@pytest.mark.parametrize(
    ("case", "metadata", "spec"),
    [
        (
            "everything",
            {"name": "1"},
            {"schedule": "x", "timeZone": "Mars", "template": {"mode": "x"}},
        ),
        ("a prefix", {}, {"schedule": "CRON_TZ=Mars @daily", "failedRunHistoryLimit": 0}),
        ("a label", {"labels": {"spark-version": "4"}}, {"concurrencyPolicy": "Allow"}),
        ("types", {}, {"schedule": 5}),
    ],
)
def test_each_fault_is_named_before_the_first_tick(case, metadata, spec):
    assert_golden("schedule", case, Cron(metadata, **spec).ticked().status["reason"])


def test_the_template_is_checked_under_the_operators_platform():
    template = {"sparkConf": {"spark.kubernetes.driver.podTemplateFile": "pod.yaml"}}
    cron = Cron(template=template, platform=Platform(pod_templates={"pod.yaml": {}}))
    assert cron.ticked().status["scheduleState"] == "Scheduled"


@pytest.mark.parametrize(
    ("now", "wake"), [(60, "wait 30: the run was refused"), (110, waiting(110, 120))]
)
def test_a_refused_run_is_tried_again_until_the_next_tick(now, wake):
    cron = Cron(schedule="@every 1s").ticked(1).edit(schedule="* * * * *").ticked(1)
    cron.run(1, "FAILED").edit(failedRunHistoryLimit=0).refusals = {"create": (403, "quota")}
    why = f"Cannot create {name(60)}: quota"
    assert cron.talk(now)[2:] == [
        "write Scheduled",
        f"Warning ScheduledRunRefused: {why}",
        f"delete SparkApplication {name(1)}",
        wake,
    ]
    assert (cron.status["reason"], cron.status["nextRun"]) == (why, when(60))


@pytest.mark.parametrize(
    ("status", "next_run"),
    [
        ({"scheduleState": "Scheduled", "nextRun": when(30)}, 30),
        ({"scheduleState": "Scheduled", "nextRun": when(9000)}, 60),
        ({"scheduleState": "Scheduled", "nextRun": when(200)}, 60),
        ({"scheduleState": "Scheduled"}, 60),
        ({"scheduleState": "FailedValidation", "nextRun": when(30)}, 60),
        ({"scheduleState": "Scheduled", "nextRun": when(30), "stoker": {"timetable": "old"}}, 60),
    ],
)
def test_kubeflows_next_run_is_kept_unless_it_is_out_of_date(status, next_run):
    assert Cron(status=status).talk(10)[-1] == waiting(10, next_run)


def test_a_run_that_kubeflow_made_for_the_tick_counts():
    cron = Cron().ticked()
    cron.objects = Cron().ticked(60).run(60, annotations=None).objects
    served = skipped(60, 60, "that tick has run already")
    assert cron.talk(60) == [WRITE, served, waiting(60, 120)]
    assert started(120) in cron.talk(120)


def test_a_schedule_that_is_being_deleted_starts_nothing():
    assert Cron().ticked().edit({"deletionTimestamp": when(1)}).talk(60) == [REST]


@pytest.mark.parametrize(
    ("precision", "every", "count"),
    [
        ("nanos", 60, (EPOCH + 60) * 10**9),
        ("micros", 60, (EPOCH + 60) * 10**6),
        ("millis", 59, (EPOCH + 59) * 10**3),
        ("minutes", 60, EPOCH // 60 + 1),
        ("minutes", 59, EPOCH + 59),
    ],
)
def test_a_runs_name_follows_from_its_tick(precision, every, count):
    cron = Cron(precision=precision, schedule=f"@every {every}s").ticked(every)
    assert cron.status["lastRunName"] == f"cron-{count}"


def test_a_long_name_is_shortened_and_stays_distinct():
    assert run_name("a" * 52, at(0), "seconds") == f"{'a' * 52}-{EPOCH}"
    assert run_name("a" * 53, at(0), "seconds") == f"{'a' * 43}-abe346a7-{EPOCH}"


@pytest.mark.parametrize(
    ("spec", "zone"),
    [
        ({}, "Local"),
        ({"timeZone": " UTC "}, "UTC"),
        ({"schedule": "TZ=A x", "timeZone": "B"}, "A"),
        ([], "Local"),
    ],
)
def test_the_zone(spec, zone):
    document = json.encode({"metadata": {"name": "cron"}, "spec": spec})
    assert zone_name(decode_schedule(document).unwrap()) == zone


def test_replace_deletes_every_unfinished_run():
    lines = Cron().ticked(60, 120).edit(concurrencyPolicy="Replace").talk(180)
    assert [each.split()[-1] for each in lines[4:-1]] == [*map(name, (120, 180, 60, 180, 180))]


def test_a_refusal_after_downtime_keeps_only_the_latest_tick_and_the_last_failure():
    recent = [{"name": "old", "start": when(-60), "end": when(-50), "cause": "SqlError"}]
    cron = Cron().ticked()
    cron.ledger.update(recent=recent, failure="bad")
    cron.refusals["create"] = 403, "quota"
    assert cron.ticked(130).status["nextRun"] == when(120)
    failure = "Run old failed with SqlError: bad"
    assert cron.status["reason"] == f"Cannot create {name(120)}: quota; {failure}"
