"""Argo CD's health check, in real Lua, on statuses that the core writes."""

import pytest

from stoker.core.api.reports import LOOP
from stoker.core.api.status import State
from stoker.core.effects.steps import WriteStatus
from stoker.core.kube.kinds import CONNECT, SCHEDULE
from stoker.core.subjects import KINDS
from tests.core.connect.servers import READY, SERVER, Connect
from tests.core.connect.test_failures import checked
from tests.core.schedule.test_outcomes import end
from tests.core.schedule.test_schedule import Cron, name
from tests.support import gitops
from tests.support.builders import deleted, executor, unschedulable, when
from tests.support.conversation import Job
from tests.support.measurements import idle_server, sample, stalled

UNSEEN = ("Progressing", "Stoker has not acted on the latest change yet")
SUSPENDED = ("Suspended", "spec.suspend is true")
COMPLETED = ("Healthy", "The application has completed")
HOOK = {"annotations": {"argocd.argoproj.io/hook": "PreSync"}}
QUEUED = {"labels": {"kueue.x-k8s.io/queue-name": "batch"}}
RERUN = {"annotations": {"stoker.dev/rerun": "again"}}
MULTIKUEUE = "kueue.x-k8s.io/multikueue"


def health(subject):
    kind = {Cron: SCHEDULE, Connect: CONNECT}.get(type(subject))
    named = {"apiVersion": kind.api_version, "kind": kind.kind} if kind else {}
    return gitops.health(subject.document | named)


def assert_health(subject, status, words):
    found, message = health(subject)
    assert found == status, message
    assert words in message


def after(subject, now):
    subject.talk(now)
    return subject


def ready(**more):
    return after(Job(**more).running().put(executor(1)), 2)


def completed(job):
    return after(job.drive("Succeeded", finished=10), 10)


def test_there_is_a_check_for_each_kind_and_no_other_setting():
    names = {f"{kind.api_version.partition('/')[0]}_{kind.kind}" for kind in KINDS}
    assert set(gitops.shipped_settings()) == {f"resource.customizations.health.{n}" for n in names}


def test_a_job_without_an_executor_section_from_creation_to_its_end():
    job = Job()
    assert health(job) == ("Progressing", "No driver exists yet; `stoker explain` says why")
    assert health(job.submitted()) == ("Progressing", "SUBMITTED: the driver is starting")
    assert_health(after(job.drive(started=1), 1), "Progressing", "0/1 executors running")
    assert health(after(job.put(executor(1)), 2)) == ("Healthy", "1/1 executors running")
    assert health(completed(job)) == COMPLETED


@pytest.mark.parametrize(
    ("spec", "needed"),
    [
        ({"executor": {"cores": 2}}, 1),
        ({"executor": {"instances": 2}}, 2),
        ({"sparkConf": {"spark.executor.instances": "2"}}, 2),
        ({"dynamicAllocation": {"enabled": True, "maxExecutors": 5}}, 0),
        ({"dynamicAllocation": {"enabled": True, "minExecutors": 2, "maxExecutors": 5}}, 2),
        ({"driver": {"kubernetesMaster": "local[2]"}}, 0),
    ],
)
def test_a_running_job_is_healthy_once_it_has_the_executors_that_it_needs(spec, needed):
    job = Job(**spec).running()
    for number in range(needed):
        assert health(job)[0] == "Progressing"
        job.put(executor(number + 1)).talk(2 + number)
    assert health(job)[0] == "Healthy"


def test_a_pod_that_cannot_start_fails_no_sync_since_a_node_may_come():
    job = after(Job().submitted().drive("Pending", **unschedulable()), 1)
    assert_health(job, "Progressing", "0/3 nodes are available")


@pytest.mark.parametrize("metadata", [HOOK, {"annotations": {"helm.sh/hook": "pre-install"}}])
def test_a_hook_is_healthy_only_once_it_has_completed(metadata):
    job = ready(metadata=metadata)
    assert health(job) == ("Progressing", "The hook is running")
    assert health(completed(job)) == COMPLETED


def test_a_deleted_hook_keeps_its_result_or_fails():
    running, done = ready(metadata=HOOK), completed(ready(metadata=HOOK))
    for job in (running, done):
        job.document = deleted(job.edit({"generation": 2}).document, 20, 0, ["argocd"])
    assert_health(after(running, 20), "Degraded", "deleted before it finished")
    assert health(done) == COMPLETED


def test_a_job_is_degraded_only_when_no_retry_is_left():
    job = Job(restartPolicy={"type": "OnFailure", "onFailureRetries": LOOP + 1})
    for attempt in range(LOOP + 1):
        job.running(1000 * attempt).failed(1000 * attempt + 2)
        assert_health(job, "Progressing", f"; run {attempt + 2} is due at")
        job.remove()
    job.running(9000).failed(9002)
    assert health(job) == ("Degraded", job.status["applicationState"]["errorMessage"])


def test_endless_retries_are_degraded_in_a_crash_loop_until_an_edit():
    job, seen = Job(restartPolicy={"type": "Always"}), []
    for attempt in range(LOOP):
        seen.append(health(job.remove().running(1000 * attempt).failed(1000 * attempt + 2))[0])
    assert seen == ["Progressing"] * (LOOP - 1) + ["Degraded"]
    assert health(job.edit(image="spark:fixed")) == UNSEEN
    assert health(job.remove().running(9000).failed(9002))[0] == "Progressing"


def test_a_refused_submission_with_a_retry_left_fails_no_sync():
    job = Job(restartPolicy={"type": "OnFailure", "onSubmissionFailureRetries": 1})
    job.refusals["create Pod"] = 403, "denied by a policy"
    assert after(job, 0).state == "SUBMISSION_FAILED"
    assert_health(job, "Progressing", "denied by a policy")


def test_an_invalid_manifest_is_degraded():
    assert_health(after(Job(driver={"memory": "much"}), 0), "Degraded", "spec.driver.memory")


@pytest.mark.parametrize("change", [{"image": "spark:5"}, {"metadata": RERUN}])
@pytest.mark.parametrize("result", [None, "Succeeded", "Failed"])
def test_the_old_runs_health_never_counts_for_an_edit_or_a_rerun(change, result):
    job = after(ready().drive(result, finished=10), 10) if result else ready()
    assert health(job.edit(**change))[0] == "Progressing"
    written = []
    for now in (20, 21):
        if now == 21:
            job.remove()
        job.talk(now)
        written += [step.status for step in job.steps if isinstance(step, WriteStatus)]
    assert job.state == "SUBMITTED"
    assert {gitops.health(job.document | {"status": s})[0] for s in written} == {"Progressing"}
    job.drive(started=22).put(executor(1, run=2)).talk(22)
    assert health(job)[0] == "Healthy"


def test_a_change_that_restarts_nothing_is_healthy_once_it_is_seen():
    assert health(after(ready().edit(timeToLiveSeconds=60), 3))[0] == "Healthy"
    queued = completed(ready(metadata=QUEUED))
    assert health(after(queued.edit(RERUN, image="spark:5"), 20)) == COMPLETED


def test_the_guides_time_to_live_of_a_century_overrides_the_operators_default():
    deletion, flags = "delete SparkApplication job", {"default_time_to_live": 60}
    assert deletion in completed(ready(flags=flags)).talk(10**8)
    assert deletion not in completed(ready(flags=flags, timeToLiveSeconds=3153600000)).talk(10**8)


def test_an_invalid_edit_is_degraded_while_the_old_run_goes_on():
    job = after(ready().edit(driver={"memory": "much"}), 3)
    assert job.state == "RUNNING"
    assert_health(job, "Degraded", "the edit is not applied: spec.driver.memory")
    assert health(job.edit(driver=None)) == UNSEEN
    assert health(after(job, 4))[0] == "Healthy"


def test_an_invalid_annotation_is_in_the_message():
    job = after(ready().edit({"annotations": {"stoker.dev/run-deadline": "soon"}}), 3)
    assert_health(job, "Healthy", "stoker.dev/run-deadline")


def test_a_stalled_job_is_not_healthy_until_it_goes_on():
    job = stalled("NoTaskFinished")
    assert_health(job, "Progressing", "Stalled: no task has finished")
    assert health(sample(job, 9000))[0] == "Healthy"


def test_a_connect_server_that_was_idle_too_long_is_degraded_even_after_an_edit():
    server = idle_server()
    assert_health(server, "Degraded", "stoker.dev/idle-timeout")
    assert_health(server.edit(image="spark:5"), "Degraded", "stoker.dev/idle-timeout")


def test_suspension():
    job = after(ready().edit(suspend=True), 3)
    assert_health(job, "Progressing", "SUSPENDING")
    assert health(after(job.remove(), 4)) == SUSPENDED
    assert health(job.edit(suspend=False)) == UNSEEN
    assert_health(after(job, 5), "Progressing", "SUBMITTED")
    assert health(after(Job(suspend=True), 0)) == SUSPENDED
    assert health(after(Job(QUEUED, suspend=True), 0)) == SUSPENDED
    assert health(after(completed(ready()).edit(RERUN, suspend=True), 20)) == COMPLETED


def test_another_managers_job_goes_by_the_status_that_the_manager_copies():
    job = after(Job(RERUN | {"generation": 4}, managedBy=MULTIKUEUE), 0)
    assert health(job) == ("Progressing", f"Waiting for {MULTIKUEUE}")
    job.document |= {"status": ready().status}
    assert health(job)[0] == "Healthy"
    own = ready(managedBy="sparkoperator.k8s.io/spark-operator")
    assert health(own.edit(image="spark:5")) == UNSEEN


@pytest.mark.parametrize("state", State)
def test_every_state_with_as_little_status_as_kubeflow_writes(state):
    settled = {"RUNNING": "Healthy", "COMPLETED": "Healthy", "FAILED": "Degraded"}
    job = Job(RERUN, {"applicationState": {"state": state.value}})
    assert health(job)[0] == settled.get(state, "Progressing")


def test_a_schedule():
    cron = Cron()
    assert health(cron) == UNSEEN
    assert health(after(cron, 0)) == ("Healthy", f"The next run is at {when(60)}")
    assert health(cron.edit(schedule="never")) == UNSEEN
    assert_health(after(cron, 1), "Degraded", "spec.schedule")
    assert health(cron.edit(schedule="@daily", suspend=True)) == UNSEEN
    assert health(after(cron, 2)) == SUSPENDED


def test_a_schedule_whose_last_run_failed_says_so_and_fails_no_sync():
    cron = after(end(Cron().ticked(60), 60, 70, "DriverContainerOOM"), 70)
    assert_health(cron, "Healthy", f"Run {name(60)} failed with DriverContainerOOM")


def test_a_connect_server_and_its_edits():
    server = Connect()
    assert health(server) == UNSEEN
    assert_health(server.pending(), "Progressing", "it is starting")
    assert health(server.serve(**READY).after(1)) == ("Healthy", "The server is ready")
    assert health(server.edit(image="spark:5")) == UNSEEN
    assert_health(server.after(2), "Suspended", f"delete pod {SERVER}")
    assert server.edit(server={"memory": "much"}).after(3).status["state"] == "Ready"
    assert_health(server, "Degraded", "spec.server.memory")


def test_a_connect_server_that_is_invalid_or_refused():
    assert_health(Connect(server={"memory": "much"}).pending(), "Degraded", "spec.server.memory")
    refused = Connect()
    refused.refusals["create Pod"] = 403, "exceeded quota"
    assert_health(refused.pending(), "Progressing", "exceeded quota")


def test_a_connect_server_whose_executors_are_refused_is_not_healthy():
    assert_health(checked().after(600), "Progressing", "exceeded quota")


def test_a_connect_server_is_degraded_in_a_crash_loop_until_an_edit():
    server, seen = Connect(), []
    for attempt in range(LOOP):
        seen.append(health(server.remove(SERVER).after(1000 * attempt).exited(1000 * attempt + 1)))
    assert [status for status, _ in seen] == ["Progressing"] * (LOOP - 1) + ["Degraded"]
    assert "exited with code 1" in seen[-1][1]
    assert health(server.edit(image="spark:fixed").after(1000 * attempt + 2))[0] != "Degraded"


def test_a_connect_server_past_its_deadline_is_degraded_even_after_an_edit():
    server = Connect(flags={"run_deadline": 60}).ready().after(100)
    assert_health(server, "Degraded", "raise stoker.dev/run-deadline")
    assert_health(server.edit(image="spark:5").after(101), "Degraded", "run-deadline")
