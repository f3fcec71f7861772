"""What people are told of a run's progress, its stalls and what it used."""

import pytest
from msgspec import json
from msgspec.structs import replace

from stoker.core.api.measured import JobHistory, Peaks, Progress
from stoker.core.api.platform import Platform
from stoker.core.api.reports import Sign
from stoker.core.api.run_size import Resized
from stoker.core.api.sampled import NoAnswer
from stoker.core.application.policy import Policy, policy_for
from stoker.core.application.reports.measurement import (
    advice_after,
    advice_from,
    measurement_facts,
    measurement_of_run,
)
from stoker.core.application.reports.progress import beside_bar, progress_line
from stoker.core.application.reports.troubles import application_trouble
from stoker.core.application.sampling.stalls import Stall
from stoker.core.connect.render import render_connect
from stoker.core.connect.reports import explain_server
from stoker.core.effects.observed import Observed
from stoker.core.reports.overview import summary_of
from stoker.core.schedule.reports import explain_schedule
from tests.core.connect.servers import Connect
from tests.core.reports.test_explain import said
from tests.core.schedule.test_outcomes import observed
from tests.core.schedule.test_schedule import Cron
from tests.support.builders import at, executor, merged, unschedulable, when
from tests.support.conversation import Job
from tests.support.measurements import (
    FITTING,
    LARGE,
    idle_server,
    measured,
    running,
    sample,
    stalled,
    succeeded,
)

RIGHT_SIZE = {"annotations": {"stoker.dev/right-size": "true"}}


def lines(explanation, wanted):
    found, title = [], ""
    for own, text in explanation.facts():
        title = own or title
        found += [text] if title == wanted else []
    return found


def test_a_running_job_has_its_counts_and_its_usual_duration_but_no_percentage():
    job = sample(running())
    assert lines(said(job, 600), "Progress") == [
        "1,200 of 4,000 tasks so far, 4 active, 1 failed",
        "stages: 3 completed, 1 active; Spark jobs: 2 completed, 1 active",
        f"a task last finished at {when(590)}",
        "a run usually takes 25m",
    ]
    assert json.decode(json.encode(said(job, 600)))["progress"]["totalTasks"] == 4000
    listed = summary_of(job.subject, Observed(), at(600)).progress
    assert beside_bar(listed).endswith("1 failed; a run usually takes 25m")
    assert "usually" not in beside_bar(replace(listed, usual_seconds=0))


def test_explain_says_how_far_a_failed_run_came_and_the_list_does_not():
    job = sample(running()).failed(610)
    assert lines(said(job, 620), "Progress")[0] == "1,200 of 4,000 tasks so far, 1 failed"
    assert summary_of(job.subject, Observed(), at(620)).progress is None


def test_a_job_with_no_sample_yet_has_none_of_these_lines():
    titles = {title for title, _ in said(running()).facts()}
    assert not titles & {"Progress", "Measured", "Advice", "RightSized"}


def unreached():
    lost = {"failure": NoAnswer.UNREACHABLE, "failing_since": at(10)}
    return sample(running(), answered_at=None, progress=None, activity=None, **lost)


def on_the_hosts_network():
    job = running()
    return job.put(merged(job.get("job-driver"), {"spec": {"hostNetwork": True}}))


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (unreached, "a NetworkPolicy may keep the operator out"),
        (lambda: running(sparkConf={"spark.ui.enabled": "false"}), "spark.ui.enabled is false"),
        (on_the_hosts_network, "on its node's network"),
    ],
)
def test_a_driver_that_gives_no_samples_is_told_of_and_is_no_trouble(scene, words):
    job = scene()
    (line,) = lines(said(job, 600), "Progress")
    assert line.startswith("not known, since ")
    assert words in line
    assert (application_trouble(job.subject, at(600)), said(job, 600).causes) == (None, ())
    assert said(succeeded(job), 620).unsampled == ""


CURES = {
    "NoExecutors": "`stoker logs -n team job`",
    "NoTaskFinished": "no timeout",
    "IdleExecutors": "spec.dynamicAllocation",
    "SparkStopped": "no daemon",
}


@pytest.mark.parametrize("reason", [each.value for each in Stall])
def test_each_stall_is_a_trouble_with_its_own_cure_until_the_job_goes_on(reason):
    job = stalled(reason)
    trouble = application_trouble(job.subject, at(8000))
    assert (trouble.sign, trouble.cause) == (Sign.STALLED, reason)
    (cause,) = (each for each in said(job, 8000).causes if each.cause == reason)
    assert cause.evidence == job.condition("Stalled")[2]
    assert [name for name, words in CURES.items() if words in cause.cure] == [reason]
    assert ("stall-timeout" in cause.cure) == (reason != "IdleExecutors")
    assert progress_line(job.subject) == f"RUNNING (stalled: {cause.evidence})"
    assert application_trouble(sample(job, 8100).subject, at(8100)) is None


def test_a_stall_is_not_hidden_by_the_blocked_pods_that_explain_it():
    job = running()
    job.put(executor(1, "Pending", **unschedulable())).talk(3)
    assert application_trouble(job.subject, at(3)).sign is Sign.BLOCKED
    sample(job, 8000, lasted=7400, activity=stalled("NoExecutors").sampled.activity)
    trouble = application_trouble(job.subject, at(8000))
    assert (trouble.sign, "0/3 nodes are available" in trouble.message) == (Sign.STALLED, True)
    assert [each.cause for each in said(job, 8000).causes] == ["Unschedulable", "NoExecutors"]


def test_a_run_that_its_stall_timeout_ended_keeps_the_cure_of_its_stall():
    job = stalled("SparkStopped", running({"annotations": {"stoker.dev/stall-timeout": "1h"}}))
    job.remove().talk(8001)
    (cause,) = said(job, 8002).causes
    assert (cause.cause, "no daemon" in cause.cure) == ("Stalled", True)
    assert "raise the annotation stoker.dev/stall-timeout" in cause.cure


def test_a_schedule_names_its_stalled_run():
    cron = Cron().ticked(60)
    (run,) = cron.objects.values()
    cron.put(run | {"status": stalled("NoTaskFinished").status})
    told = explain_schedule(cron.subject, observed(cron), (), at(61))
    assert told.why.startswith(f"{run['metadata']['name']} has stalled; ")
    assert [each.cause for each in told.causes] == ["NoTaskFinished"]


def test_a_schedule_names_only_one_of_several_stalled_runs():
    cron = Cron().ticked(60, 120)
    for run in [*cron.objects.values()]:
        cron.put(run | {"status": stalled("NoTaskFinished").status})
    told = explain_schedule(cron.subject, observed(cron), (), at(121))
    assert (len(cron.objects), told.why.count("has stalled"), len(told.causes)) == (2, 1, 1)


def test_a_server_tells_of_both_its_ends():
    marks = {"stoker.dev/idle-timeout": "10m", "stoker.dev/run-deadline": "1h"}
    server = Connect().edit({"annotations": marks}).ready()
    told = explain_server(server.subject, Observed(), (), at(2))
    assert told.next.endswith(", its run-deadline, or after 10m with no job, its idle-timeout")


def test_a_server_tells_of_its_idle_timeout_and_of_time_that_does_not_count():
    marks = {"annotations": {"stoker.dev/idle-timeout": "10m"}}
    server = Connect(sparkConf={"spark.ui.enabled": "false"}).edit(marks).ready()
    told = explain_server(server.subject, Observed(), (), at(2))
    assert told.next == "it is ended after 10m with no job, its idle-timeout"
    assert lines(told, "Warning")[0].startswith("No idle time counts, since spark.ui.enabled")
    ended = explain_server(idle_server().subject, Observed(), (), at(701))
    assert (ended.state, "raise or remove stoker.dev/idle-timeout" in ended.why) == ("Failed", True)
    assert "it is ended" not in ended.next


def test_a_live_run_shows_what_it_has_used_so_far_and_gets_advice_once_it_has_succeeded():
    job = sample(running())
    live = said(job, 5000)
    assert lines(live, "Measured") == [
        "run 1 so far; the samples saw 98% of it",
        "driver heap        requested 4,096 MiB  peak 700 MiB",
        "driver overhead    requested 1,638 MiB  at least 200 MiB",
        "executor heap      requested 8,192 MiB  peak 1,600 MiB",
        "executor overhead  requested 3,276 MiB  at least 300 MiB",
        "executors          requested 1          cores 25% busy",
        "2% of task time in GC, no spill",
    ]
    assert live.advice is None
    assert lines(said(succeeded(job), 620), "Advice") == [
        "Going by 1 measured run, about 54% less memory than requested would do. "
        "To paste under spec:",
        "  driver:",
        "    memory: 896m",
        "    memoryOverhead: 1638m",
        "  executor:",
        "    memory: 2048m",
        "    memoryOverhead: 3276m",
    ]


def test_a_run_that_was_barely_seen_says_so_and_gets_no_advice():
    told = said(succeeded(sample(running()), 6000), 6001)
    assert lines(told, "Measured")[0].endswith("% of it, and too little to advise on")
    assert told.advice is None


def test_a_figure_that_spark_has_not_reported_is_left_out():
    run = measurement_of_run(1, "Succeeded", measured(driver=Peaks(), executor=None))
    assert [row.title for row in run.rows()] == ["executors"]
    assert measurement_of_run(1, "Succeeded", measured(most_tasks=0)) is None
    assert measurement_of_run(1, "Succeeded", measured(sizing=None)) is None


def test_the_condition_of_right_sizing_is_told_and_is_no_warning():
    told = said(running(RIGHT_SIZE))
    assert told.warnings == ()
    assert lines(told, "RightSized")[0].startswith("NoRetry: a run shrinks only while")


def test_a_right_sized_run_shows_what_was_asked_beside_what_was_given():
    resized = Resized(fingerprint="", asked=LARGE, given=FITTING, fallback=LARGE)
    run = measurement_of_run(4, "Succeeded", measured(FITTING), resized)
    texts = [text for _, text in measurement_facts(run)]
    assert "executor heap      requested 8,192 MiB  given 2,048 MiB  peak 1,600 MiB" in texts


def history(successes=3, **changes):
    whole = JobHistory(last=at(0), asked=LARGE, successes=successes, highest=measured())
    return replace(whole, **changes)


@pytest.mark.parametrize("successes", [1, 2, 3])
def test_advice_goes_by_the_jobs_highest_peak_and_not_by_its_last_run(successes):
    small = measurement_of_run(1, "Succeeded", measured(executor=Peaks(heap=500)))
    assert advice_after(small).size.executor_heap == 640
    advice = advice_after(small, history(successes))
    assert (advice.size, advice.runs) == (FITTING, successes)


def test_a_history_of_another_size_is_not_used():
    fitting = measurement_of_run(1, "", measured(FITTING))
    assert advice_after(fitting, history()) is None


@pytest.mark.parametrize(
    ("outcome", "changes"), [("Failed", {}), ("Succeeded", {"spill": 5}), ("", {"gc": 0.5})]
)
def test_no_advice_follows_a_failure_or_a_shortage(outcome, changes):
    assert advice_after(measurement_of_run(1, outcome, measured(**changes)), history()) is None


def test_no_advice_goes_below_a_floor():
    assert advice_from(history(1, floor=LARGE)) is None
    assert advice_from(history(3, floor=LARGE)) is None


def test_a_run_with_no_task_yet_says_so():
    nothing = Progress(completed_tasks=0, active_tasks=0, failed_tasks=0, total_tasks=0)
    assert beside_bar(nothing) == "no task so far"
    assert beside_bar(replace(nothing, failed_tasks=4)) == "0 of 0 tasks so far, 4 failed"


def test_a_stall_timeout_is_part_of_what_comes_next():
    job = Job({"annotations": {"stoker.dev/stall-timeout": "90s"}}).running()
    job.put(executor(1)).talk(5)
    assert said(job, 10).next.endswith(", or it has stalled for its stall-timeout of 1m30s")


def test_an_annotation_for_the_other_kind_gets_a_warning():
    keys = ("idle-timeout", "stall-timeout")
    metadata = {"annotations": {f"stoker.dev/{key}": "1h" for key in keys}}
    server = Connect().edit(metadata).subject
    assert (
        *policy_for(Job(metadata).subject, Policy()).warnings,
        *render_connect(server, Platform()).unwrap().warnings,
    ) == (
        "metadata.annotations[stoker.dev/idle-timeout]: has no effect on an application",
        "metadata.annotations[stoker.dev/stall-timeout]: has no effect on a Connect server",
    )
