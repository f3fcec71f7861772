"""What another controller has in hand, as what a decision sees."""

import pytest
from kubernetes_asyncio import client

from stoker import core
from stoker.core.kube.kinds import INGRESS, SERVICE
from tests.support.builders import app, at, driver, executor, merged, service, submission
from tests.support.conversation import Job, line

RECORDED = {"submissionID": submission(1), "driverInfo": {"podName": "job-driver"}}


def test_services_and_ingresses_are_taken_by_argument_or_by_their_kind():
    ingress = service("route", kind="Ingress")
    bare = [{"metadata": each["metadata"]} for each in (driver(), service(), ingress)]
    by_argument = core.observe(*([each] for each in bare)).unwrap()
    by_kind = core.observe([driver(), service(), ingress]).unwrap()
    assert [(each.kind, each.meta.name) for each in by_kind.resources] == [
        (SERVICE, "job-ui-svc"),
        (INGRESS, "route"),
    ]
    assert by_argument.resources == by_kind.resources
    assert [pod.meta for pod in by_argument.pods] == [pod.meta for pod in by_kind.pods]


def test_the_ui_service_of_a_finished_run_is_deleted():
    job = Job().running().drive("Succeeded")
    observed = core.observe([job.get("job-driver")], [job.get("job-ui-svc", "Service")]).unwrap()
    decision = core.decide(job.subject, observed, core.Policy(), at(5))
    assert "delete Service job-ui-svc" in map(line, decision.steps)


@pytest.mark.parametrize(
    ("fault", "name", "problem"),
    [
        (
            {"status": {"phase": 7}},
            "exec-1",
            "pods[exec-1].status.phase: Expected `str`, got `int`",
        ),
        (
            {"metadata": {"creationTimestamp": "noon"}},
            "exec-1",
            "pods[exec-1].metadata.creationTimestamp: Invalid RFC3339 encoded datetime",
        ),
        ({"metadata": {"name": 7}}, "", "pods[].metadata.name: Expected `str`, got `int`"),
        ({"metadata": None}, "", "pods[]: Object missing required field `metadata`"),
    ],
)
def test_an_unreadable_pod_is_reported_and_harms_no_other(fault, name, problem):
    observed = core.observe([driver(), merged(executor(1), fault)]).unwrap()
    assert [pod.meta.name for pod in observed.pods] == ["job-driver", name]
    assert list(map(str, observed.problems)) == [problem]


def test_an_unreadable_service_counts_as_present():
    broken = merged(service(), {"spec": {"clusterIP": 7}})
    found = core.observe([], [broken, {}]).unwrap()
    assert found.resources[0] == core.observe([service()]).unwrap().resources[0]
    assert [(each.kind, each.meta.name) for each in found.resources[1:]] == [(SERVICE, "")]


def test_an_unreadable_executor_is_not_ready_and_says_why():
    pods = [driver(), merged(executor(1), {"status": {"phase": 7}})]
    finding = core.readiness_of(
        app(status=RECORDED, executor={"instances": 1}), core.observe(pods).unwrap()
    )
    assert finding.message == (
        "0/1 executors running: 1 Unreadable: status.phase: Expected `str`, got `int`"
    )


def test_a_suspension_deletes_an_unreadable_pod_and_waits_for_it():
    job = Job().running().remove("job-driver").edit(suspend=True)
    lines = job.put(merged(executor(1), {"status": {"phase": 7}})).talk(5, cached=[])
    assert (job.state, lines[-2]) == ("SUSPENDING", "delete Pod exec-1")


def model():
    owner = client.V1OwnerReference(api_version="v1", kind="Pod", name="driver", uid="u")
    metadata = client.V1ObjectMeta(name="a", deletion_timestamp=at(3), owner_references=[owner])
    return client.V1Pod(metadata=metadata, status=client.V1PodStatus(pod_ip="10.0.0.1"))


def test_a_model_of_kubernetes_asyncio_is_read_whole():
    (pod,) = core.observe([model()]).unwrap().pods
    assert (pod.meta.deletion_timestamp, pod.ip) == (at(3), "10.0.0.1")
    assert [owner.uid for owner in pod.meta.owner_references] == ["u"]


@pytest.mark.parametrize(
    "read", [core.decode_pod, core.decode_application, lambda pod: core.observe([pod])]
)
@pytest.mark.parametrize("serialize", [False, True])
def test_what_to_dict_makes_is_refused_with_the_cure(read, serialize):
    assert "sanitize_for_serialization" in str(read(model().to_dict(serialize)).failure())


@pytest.mark.parametrize(
    "whole", [{"items": []}, b'{"items": []}', '{"items": []}', client.V1PodList(items=[]), None]
)
def test_a_whole_list_response_is_not_taken_for_its_items(whole):
    assert (
        str(core.observe(whole).failure())
        == "pods: must be a list of objects, such as a list's items"
    )


def test_decoded_pods_are_taken_as_they_are():
    pods = core.observe([driver(), executor(1)]).unwrap().pods
    assert core.observe(pods).unwrap().pods == pods


@pytest.mark.parametrize("flag", ["driver_start_deadline", "pods_ready_timeout"])
def test_no_deadline_stops_a_driver_that_cannot_be_read_and_a_warning_says_so(flag):
    job = Job(flags={flag: 10}).submitted().drive(conditions=[7])
    assert job.talk(100)[1].startswith(
        "Warning SparkDriverPending: the driver cannot start: Unreadable"
    )
    assert job.state == "SUBMITTED"


def test_no_timeout_stops_a_run_with_an_executor_that_cannot_be_read():
    job = Job(flags={"pods_ready_timeout": 10}).running()
    job.put(merged(executor(1), {"status": {"phase": 7}})).talk(100)
    assert job.state == "RUNNING"
