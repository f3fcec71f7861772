"""The search finds nothing in the real core, and finds each of Kubeflow's faults once planted."""

from dataclasses import replace

import pytest

from stoker.core.api.application import state_of
from stoker.core.application import lifecycle, status_updates, teardown
from stoker.core.application.executor_tracking import track_executors
from stoker.core.application.readiness import pods_ready
from stoker.core.effects.steps import AtRest, Decision
from tools.search import scenarios
from tools.search.search import search


@pytest.mark.parametrize("scenario", scenarios.QUICK, ids=lambda scenario: scenario.name)
def test_no_interleaving_breaks_a_property(scenario):
    finding = search(scenario)
    print(finding)
    assert not finding.violation, str(finding)
    assert finding.states > 100


def test_a_wait_with_no_wake_up_is_caught(monkeypatch):
    decide = lifecycle.decide

    def forgetful(app, *rest):
        decision = decide(app, *rest)
        return Decision(decision.steps, AtRest()) if state_of(app) == "PENDING_RERUN" else decision

    monkeypatch.setattr(lifecycle, "decide", forgetful)
    finding = search(scenarios.RETRY)
    assert finding.violation == "it is stuck in PENDING_RERUN"
    assert "operator writes PENDING_RERUN" in str(finding)


def test_ready_on_the_driver_alone_is_caught(monkeypatch):
    monkeypatch.setattr(status_updates, "pods_ready", lambda driver, *_: pods_ready(driver, (), 0))
    assert search(scenarios.UNSCHEDULABLE).violation == "PodsReady is True with 0 executors running"


def test_stopping_only_the_driver_is_caught(monkeypatch):
    existing = teardown.existing_pods
    monkeypatch.setattr(
        teardown,
        "existing_pods",
        lambda own: tuple(pod for pod in existing(own) if pod.meta.labels.role == "driver"),
    )
    assert search(scenarios.SUSPEND).violation.startswith("SUSPENDED is written while a pod exists")


def test_skipping_executors_by_id_is_caught(monkeypatch):
    def by_id(stored, pods, driver, cap, container):
        low = [pod for pod in pods if int(pod.meta.labels.executor_id) <= cap]
        return track_executors(stored, low, driver, cap, container)

    monkeypatch.setattr(status_updates, "track_executors", by_id)
    assert (
        search(replace(scenarios.CHURN, executors=1)).violation
        == "the executor map has lost a live executor"
    )
