"""The ordered stop, as an outside queue controller uses it, and the clean-up after a run."""

import pytest

from stoker.core import AtRest, Decision, decode_application, suspend_and_stop
from stoker.core.application.ownership import owned_by
from stoker.core.application.teardown import clean_up, live_list, poll_delay, tear_down
from stoker.core.effects.steps import Delete, ReadAll
from stoker.core.kube.kinds import APPLICATION, CONFIG_MAP, POD, SERVICE
from tests.support.builders import (
    app,
    application,
    at,
    deleted,
    driver,
    executor,
    service,
    submission,
    when,
)
from tests.support.conversation import LIST_PODS, LIST_REST, REST, Conversation, observed_of

MADE = {"apiVersion": "v1", "kind": "ConfigMap", "plural": "configmaps", "name": "conf", "uid": "u"}
DRIVER_WAIT = "waiting for driver pod job-driver to be deleted"


def status(**ledger):
    recorded = {"submissionID": submission(1), "driverInfo": {"podName": "job-driver"}}
    return recorded | {"stoker": {"format": 1} | ledger}


def stopping(*objects, force_after=None, suspend=True, **ledger):
    def forcing(app, observed, now):
        return tear_down(app, observed, now, force_after) or Decision((), AtRest())

    decide = suspend_and_stop if force_after is None else forcing
    document = application(status=status(**ledger), suspend=suspend)
    return Conversation(document, decode_application, decide).put(*objects)


def test_the_suspension_is_recorded_and_then_the_driver_goes_first():
    stop = stopping(executor(1), driver(), service(), suspend=False)
    assert stop.talk(100) == [
        "patch self",
        LIST_PODS,
        "delete Pod job-driver",
        f"wait 5: {DRIVER_WAIT}",
    ]
    assert stop.steps[0].patch == {"spec": {"suspend": True}}
    assert stop.steps[2] == Delete(POD, "job-driver", "job-driver-uid")
    assert stop.reasons()[:2] == [
        "wait 1: suspending the application",
        "wait 1: listing the application's pods",
    ]


@pytest.mark.parametrize("grace", [30, 0, None])
def test_the_driver_gets_five_seconds_and_then_executors_of_every_run_go(grace):
    going = deleted(driver(), 100, grace or 0)
    going["metadata"]["deletionGracePeriodSeconds"] = grace
    stop = stopping(going, executor(1), executor(2, run=7), executor(3, owner="another"))
    assert stop.talk(104.5)[1:] == ["delete Pod job-driver", f"wait 0.5: {DRIVER_WAIT}"]
    assert stop.talk(105)[1:] == [
        "delete Pod job-driver",
        "delete Pod exec-1",
        "delete Pod exec-2",
        f"wait 10: {DRIVER_WAIT}",
    ]


def test_once_the_driver_has_gone_executors_go_at_once_and_are_asked_only_once():
    held = [deleted(executor(n), 0, finalizers=[name]) for n, name in ((3, "b/y"), (1, "a/x"))]
    assert stopping(*held, executor(2)).talk(9000) == [
        LIST_PODS,
        "delete Pod exec-2",
        "wait 10: waiting for executor exec-1 and 2 more to be deleted, held by finalizer a/x, b/y",
    ]


@pytest.mark.parametrize(
    ("force_after", "now", "expected"),
    [
        (1, 30.5, ["delete Pod job-driver"]),
        (1, 31, ["force Pod job-driver", "force Pod exec-1"]),
        (0, 9000, ["delete Pod job-driver"]),
    ],
)
def test_force_is_opt_in_and_counts_from_the_end_of_the_grace_period(force_after, now, expected):
    stop = stopping(deleted(driver(), 0), deleted(executor(1), 0), force_after=force_after)
    assert stop.talk(now)[1:-1] == expected


def test_force_never_applies_to_a_pod_that_has_not_been_asked():
    assert stopping(driver(), force_after=1).talk(9000)[1] == "delete Pod job-driver"


def test_after_the_pods_the_other_objects_go_and_are_confirmed_live():
    conf = {"kind": "ConfigMap", "metadata": {"name": "conf", "uid": "u"}}
    routes = [service(name, kind="Ingress") for name in ("b", "a")]
    stop = stopping(service(), conf, *routes, made=[MADE], stoppedAt=when(94))
    assert stop.talk(100, cached=[service()]) == [
        LIST_PODS,
        "delete ConfigMap conf",
        "delete Service job-ui-svc",
        *LIST_REST,
        "read ConfigMap conf",
        "delete Ingress b",
        "delete Ingress a",
        "wait 3: waiting for ConfigMap conf to be deleted",
    ]
    assert stop.steps[1:3] == [
        Delete(CONFIG_MAP, "conf", "u"),
        Delete(SERVICE, "job-ui-svc", "job-ui-svc-uid"),
    ]
    assert stop.reasons()[1] == "wait 1: removing the run's other objects"
    assert (
        stop.remove("conf").talk(100)[-1]
        == "wait 3: waiting for Ingress a and 1 more to be deleted"
    )
    assert stop.remove().put(service(owner="another")).talk(100)[-1] == REST


@pytest.mark.parametrize(("since", "delay"), [(None, 1), (at(99), 1), (at(94), 3), (at(0), 10)])
def test_polling_slows_down_but_never_stops(since, delay):
    assert poll_delay(since, at(100)) == delay


@pytest.mark.parametrize(
    ("name", "value"), [("job", "job"), ("a" * 61 + ".-b", "a" * 61), ("X" * 64, "X" * 63)]
)
def test_a_list_is_possible_whatever_the_name(name, value):
    step = live_list(app({"name": name}), APPLICATION)
    assert step == ReadAll(APPLICATION, "sparkoperator.k8s.io/app-name", value)


def cleaned(objects, gone=(), now=1, **ledger):
    subject = app(status=status(**ledger))
    own = owned_by(subject, observed_of(objects, gone))
    decision, staying = clean_up(subject, own, at(0), at(now))
    return decision, [pod.meta.name for pod in staying]


def test_after_a_run_only_what_is_live_or_transient_goes():
    objects = [
        driver("Failed"),
        deleted(executor(1), 0),
        executor(2, "Running", code=1),
        executor(3),
        deleted(executor(4, run=7), 0),
        executor(6, run=7),
        service(),
        deleted(service("going"), 0),
    ]
    made = [MADE, MADE | {"name": "brief", "transient": True}]
    steps = (
        Delete(POD, "exec-6", "exec-6-uid"),
        Delete(POD, "exec-3", "exec-3-uid"),
        Delete(SERVICE, "job-ui-svc", "job-ui-svc-uid"),
        Delete(CONFIG_MAP, "brief", "u"),
    )
    assert cleaned(objects, [executor(5)], made=made) == (Decision(steps, AtRest()), ["exec-2"])


@pytest.mark.parametrize(("now", "staying"), [(59.5, ["exec-1"]), (60, [])])
def test_kept_executors_are_spared_for_a_minute(now, staying):
    assert cleaned([executor(1)], now=now, demand={"keep": True})[1] == staying


def test_only_an_executor_that_still_runs_is_spared():
    objects = [deleted(executor(1), 0), executor(2, "Running", code=0)]
    decision, staying = cleaned(objects, [executor(3)], demand={"keep": True})
    assert (decision, staying) == (Decision((), AtRest()), ["exec-2"])
