"""Restart policies, edits, suspension, expiry and deletion, on a real API server."""

import pytest

from stoker.core.kube.kinds import APPLICATION, POD, RECORD, SERVICE
from tests.support.manifests import application
from tests.support.namespace import is_held
from tests.support.waiting import holds

pytestmark = pytest.mark.usefixtures("operator")


def restarts(type, **fields):
    return {"type": type, "onFailureRetryInterval": 1} | fields


def outcomes(status):
    return [run["outcome"] for run in status["runs"]]


@pytest.mark.parametrize(
    ("policy", "script", "state", "runs"),
    [
        (None, "exit 0", "COMPLETED", ["Succeeded"]),
        (restarts("Never"), "exit 1", "FAILED", ["Failed"]),
        (restarts("OnFailure", onFailureRetries=2), "exit 0", "COMPLETED", ["Succeeded"]),
        (restarts("OnFailure", onFailureRetries=2), "exit 143", "FAILED", ["Failed"] * 3),
    ],
)
def test_a_restart_policy_decides_how_often_a_job_runs(ns, policy, script, state, runs):
    ns.create(application(script=script, restartPolicy=policy))
    status = ns.until_state(state)
    assert (outcomes(status), status["executionAttempts"]) == (runs, len(runs))
    assert status["terminationTime"]
    # Airflow takes its verdict and its logs from the finished driver.
    assert "deletionTimestamp" not in ns.driver()["metadata"]


def test_always_reruns_after_success_and_after_failure(ns):
    ns.create(application(restartPolicy=restarts("Always")))
    driver = ns.until_driver()
    for script in ("exit 0", "exit 1"):
        ns.play("job-driver", script)
        driver = ns.until_driver(other_than=driver)
    assert outcomes(ns.until_state("RUNNING")) == ["Succeeded", "Failed"]


def test_a_refused_submission_is_retried_and_goes_through_once_it_can(ns):
    policy = restarts(
        "OnFailure", onSubmissionFailureRetries=99, onSubmissionFailureRetryInterval=1
    )
    ns.create(
        application(restartPolicy=policy, driver={"serviceAccount": "later"}, script="exit 0")
    )
    assert (
        '"later" not found'
        in ns.until_state("SUBMISSION_FAILED")["applicationState"]["errorMessage"]
    )
    ns.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "later"}})
    assert ns.until_state("COMPLETED")["executionAttempts"] == 1


def test_an_edit_restarts_the_job_with_the_new_spec(ns):
    ns.create(application(arguments=["old"]))
    first = ns.until_driver()
    ns.until_ready()
    ns.edit(arguments=["new"], executor={"instances": 2})
    second = ns.until_driver(other_than=first)
    ns.until(lambda: ns.status().get("executors") == {"pending": 0, "running": 2})
    assert second["spec"]["containers"][0]["args"][-1] == "new"
    assert len(ns.executors()) == 2


def test_suspending_leaves_nothing_and_resuming_runs_again(ns):
    ns.create(application(executor={"instances": 2}))
    ns.until_ready()
    ns.edit(suspend=True)
    ns.until_state("SUSPENDED")
    assert ns.objects() == []
    ns.edit(suspend=False)
    ns.until_ready()
    reasons = {"Submitted", "Suspending", "Suspended", "Resuming"}
    ns.until(
        lambda: {f"SparkApplication{r}" for r in reasons} <= {e["reason"] for e in ns.events()}
    )


def test_the_time_to_live_deletes_a_finished_application_with_all_it_has(ns):
    ns.create(application(script="exit 0", timeToLiveSeconds=2))
    ns.until_state("COMPLETED")
    ns.until(lambda: not ns.get(APPLICATION, "job") and not ns.objects())


def test_a_submission_makes_one_read_six_writes_and_no_list_and_an_idle_operator_none(ns, operator):
    before = len(operator.requests(ns.name))
    ns.create(application(script="manual"))
    ns.until(lambda: ns.events(reason="SparkApplicationSubmitted"))
    made = ["pods", "configmaps", "services", "services"]
    ns.until(lambda: ("create", RECORD.plural) in operator.requests(ns.name))
    calls = [each for each in operator.requests(ns.name)[before:] if each[0] != "watch"]
    # The namespace's first run also opens its record.
    assert [verb for verb, resource in calls if resource == RECORD.plural] == ["get", "create"]
    assert [each for each in calls if each[1] != RECORD.plural] == [
        # Another operator may have run it since the cache heard of it.
        ("get", "sparkapplications"),
        *(("create", resource) for resource in made),
        ("update", "sparkapplications/status"),
        ("create", "events"),
    ]
    # A driver that waits for its kubelet is looked into, and each look is recorded.
    ns.delete(APPLICATION, "job")
    ns.create(application("runs"))
    ns.create(application("ends", script="exit 1"))
    ns.create(application("held", suspend=True))
    ns.until_ready("runs")
    ns.until(lambda: ns.events("runs", "SparkExecutorRunning") and ns.events("held"))
    ns.until(
        lambda: ns.events("ends", "SparkApplicationFailed") and not ns.get(SERVICE, "ends-ui-svc")
    )

    def recorded():
        data = ns.get(RECORD, "default")["data"]
        return {run["name"] for run in data.get("runs", ())}, len(data["counted"].get("live", ()))

    ns.until(lambda: recorded() == ({"job", "ends"}, 1))
    ns.until(lambda: not is_held(ns.driver("ends")))
    writes = operator.writes(ns.name)
    holds(lambda: operator.writes(ns.name) == writes, seconds=3)


def test_kubectl_shows_the_state_and_the_executors_and_can_wait_for_readiness(ns):
    ns.create(application(executor={"instances": 2}))
    assert ns.kubectl("wait", "--for=condition=PodsReady", "sparkapp/job").returncode == 0
    heading, row = ns.kubectl("get", "sparkapp").stdout.splitlines()
    assert heading.split()[-4:] == ["EXECUTORS", "PENDING", "COMPLETED-TASKS", "TOTAL-TASKS"]
    assert (row.split()[1], row.split()[-2:]) == ("RUNNING", ["2", "0"])


def test_a_long_run_restores_the_retries(ns):
    policy = restarts("OnFailure", onFailureRetries=1)
    for name, limit in (("long", "1s"), ("short", "1h")):
        notes = {"stoker.dev/reset-retries-after": limit}
        ns.create(application(name, "sleep 1.1; exit 1", restartPolicy=policy, annotations=notes))
    assert ns.until_state("FAILED", "short")["executionAttempts"] == 2
    ns.until(lambda: ns.status("long")["executionAttempts"] > 3)


def test_a_driver_lost_to_the_cluster_reruns_under_a_budget_of_its_own(ns):
    notes = {"stoker.dev/disruption-retries": "2"}
    ns.create(application(annotations=notes, restartPolicy=restarts("Never")))
    driver = ns.until_driver()
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "job-driver"}}
    ns.api.request("POST", f"/api/v1/namespaces/{ns.name}/pods/job-driver/eviction", eviction)
    for _ in range(2):
        driver = ns.until_driver(other_than=driver)
        ns.play("job-driver", "evict")
    status = ns.until_state("FAILED")
    assert outcomes(status) == ["Disrupted", "Disrupted", "Failed"]
    assert "EvictionByEvictionAPI" in status["runs"][0]["reason"]
    assert ns.get(POD, "job-driver")["status"]["reason"] == "Evicted"
