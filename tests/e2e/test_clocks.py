"""No verdict and no deadline depends on a node's clock or on the operator's own."""

from datetime import UTC, datetime, timedelta

import pytest

from stoker.core.kube.kinds import APPLICATION, EVENT, POD
from tests.support.manifests import CLOCK_SKEW, OLD_KUBELET, application
from tests.support.namespace import name_of

SKEWS = {"behind": -5, "far-behind": -120, "right": 0, "ahead": 120}
HOUR = timedelta(hours=1)


def start_on_each_node(ns, prefix, old_kubelet=False):
    """A job for each node's clock. Its driver exits with 0 on SIGTERM."""
    names = [f"{prefix}-{node}" for node in SKEWS]
    for name, skew in zip(names, SKEWS.values(), strict=True):
        driver = {"annotations": {CLOCK_SKEW: str(skew), OLD_KUBELET: str(old_kubelet).lower()}}
        ns.create(application(name, "trap 0", driver=driver))
    for name in names:
        ns.until_state("RUNNING", name)
    return names


def stop_halfway(ns, name):
    ns.delete(POD, f"{name}-driver")


def finish_and_delete(ns, name):
    ns.play(f"{name}-driver", "exit 0")
    ns.until(lambda: ns.driver(name)["status"]["phase"] == "Succeeded")
    ns.delete(POD, f"{name}-driver")


def assert_only_finished_ones_complete(ns, halfway, finished):
    expected = dict.fromkeys(halfway, "FAILED") | dict.fromkeys(finished, "COMPLETED")
    ns.until(lambda: not ns.list(POD))
    assert {name: ns.state(name) for name in expected} == expected
    for name in halfway:
        message = ns.status(name)["applicationState"]["errorMessage"]
        assert "deleted before it finished, and exited with code 0" in message


def test_the_order_in_which_the_operator_saw_exit_and_deletion_decides(ns, operator):
    halfway, finished = start_on_each_node(ns, "halfway"), start_on_each_node(ns, "finished")
    for stopped, ended in zip(halfway, finished, strict=True):
        stop_halfway(ns, stopped)
        finish_and_delete(ns, ended)
    assert_only_finished_ones_complete(ns, halfway, finished)


def test_the_kubelets_evidence_decides_where_no_operator_saw_the_order(ns, start_operator):
    """Events expire after an hour, and a kubelet before 1.34 reports no generation."""
    operator = start_operator()
    halfway, finished = [], []
    for evidence in ("both", "generation", "events"):
        halfway += start_on_each_node(ns, f"{evidence}-halfway", evidence == "events")
        finished += start_on_each_node(ns, f"{evidence}-finished", evidence == "events")
    operator.kill()
    for stopped, ended in zip(halfway, finished, strict=True):
        stop_halfway(ns, stopped)
        finish_and_delete(ns, ended)

    def look_alike():
        pods = ns.list(POD)
        return {(p["status"]["phase"], p["metadata"]["deletionGracePeriodSeconds"]) for p in pods}

    ns.until_equal(look_alike, {("Succeeded", 0)})
    for pod in ns.list(POD):
        assert ("observedGeneration" in pod["status"]) != name_of(pod).startswith("events")
    for event in ns.list(EVENT):
        if event["involvedObject"]["name"].startswith("generation"):
            ns.delete(EVENT, name_of(event))
    operator.start()
    assert_only_finished_ones_complete(ns, halfway, finished)


def hours_ahead(time):
    return round((datetime.fromisoformat(time) - datetime.now(UTC)) / HOUR)


@pytest.mark.parametrize("hours", [-2, 2])
def test_an_operator_with_a_wrong_clock_keeps_the_api_servers_time(ns, start_operator, hours):
    first = start_operator()
    ns.create(application("kept", "exit 0", timeToLiveSeconds=3600))
    ns.create(application("expires", "exit 0"))
    ns.create(application(annotations={"stoker.dev/run-deadline": "1h"}))
    ns.until_state("COMPLETED", "kept")
    ns.until_state("COMPLETED", "expires")
    ns.until_state("RUNNING")
    first.kill()
    ns.edit("expires", timeToLiveSeconds=1)

    start_operator(clock_skew=hours * 3600)
    ns.until(lambda: not ns.get(APPLICATION, "expires"))
    ns.play("job-driver", "exit 0")
    status = ns.until_state("COMPLETED")
    assert hours_ahead(status["terminationTime"]) == 0
    assert ns.state("kept") == "COMPLETED"


def test_the_operator_follows_the_date_of_the_api_servers_responses(ns, start_operator, proxy):
    proxy.date_skew = 7200
    start_operator(proxy=proxy)
    ns.create(application(script="exit 0"))
    assert hours_ahead(ns.until_state("COMPLETED")["terminationTime"]) == 2
