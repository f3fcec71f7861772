"""The collector calls only the recorded driver's own pod."""

import pytest
from msgspec.structs import replace

from stoker.core.api.sampled import NoAnswer, Target
from stoker.core.application.kind import APPLICATIONS
from stoker.core.application.policy import Policy
from stoker.core.application.sampling.target import target_of, why_unreached, why_unsampled
from tests.core.application.sampling.drivers import UID, known, sample
from tests.support.builders import at, driver, merged, pod
from tests.support.conversation import Job, observed_of
from tests.support.tables import cases

IP = "127.0.0.5"
POD = pod(driver(podIP=IP))


def running(**spec):
    return Job(**spec).running().drive(started=1, podIP=IP)


def target(job, **flags):
    return APPLICATIONS.target(job.subject, observed_of(job.objects.values()), Policy(**flags))


def changed(job, **changes):
    return job.put(merged(job.get("job-driver"), changes))


def test_the_target_is_the_drivers_ui_with_what_an_earlier_leader_knew():
    job = running(sparkConf={"spark.ui.port": "4100"})
    job.sampled = sample(None, 5)
    job.talk(5)
    assert target(job) == Target(pod_uid=UID, ip=IP, port=4100, started=at(1), stored=job.sampled)
    assert target(job, collector=False) is None


@cases(
    "scene",
    {
        "on the host's network": lambda: changed(running(), spec={"hostNetwork": True}),
        "it has exited": lambda: running().drive("Succeeded", podIP=IP),
        "only a sidecar runs on": lambda: running().drive(code=0, podIP=IP),
    },
)
def test_a_driver_that_is_not_called_keeps_its_samples(scene):
    assert target(scene()) == Target(pod_uid=UID, ip="", port=4040, started=at(1))


@cases(
    "scene",
    {
        "no UI": lambda: running(sparkConf={"spark.ui.enabled": "false"}),
        "it is gone": lambda: running().remove(),
        "another pod has its name": lambda: changed(running(), metadata={"uid": "other"}),
    },
)
def test_no_other_pod_is_called(scene):
    assert target(scene()) == Target(pod_uid=UID, ip="", port=0, started=at(1))


def test_only_a_run_that_runs_under_stoker_has_a_target():
    job = running()
    ended = merged(job.document, {"status": {"applicationState": {"state": "FAILING"}}})
    assert (target(Job()), target(Job().submitted())) == (None, None)
    observed = observed_of(job.objects.values())
    assert APPLICATIONS.target(replace(job.subject, other_manager="x"), observed, Policy()) is None
    job.document = ended
    assert target(job) is None


@pytest.mark.parametrize("ip", ["", "localhost", "127.0.0.5/x", "127.0.0.5:80", "a@127.0.0.5"])
def test_only_an_ip_address_is_called(ip):
    assert target_of(replace(POD, ip=ip), True, 4040, at(0), None).ip == ""


def test_a_deleted_pods_address_and_another_pods_samples_are_not_used():
    assert target_of(replace(POD, ip="::1"), True, 4040, at(0), None).ip == "::1"
    found = target_of(replace(POD, gone=True), True, 4040, at(0), known(pod_uid="other"))
    assert (found.ip, found.stored) == ("", None)


def test_why_a_driver_is_not_sampled():
    assert (why_unsampled(True, True, POD), why_unsampled(True, True, None)) == ("", "")
    assert why_unsampled(False, True, POD) == "the operator runs with --enable-collector=false"
    no_ui = "spark.ui.enabled is false, so the driver serves no REST API"
    assert why_unsampled(True, False, POD) == no_ui
    on_host = replace(POD, host_network=True)
    assert why_unsampled(True, True, on_host) == "the driver is on its node's network"


def test_why_a_driver_has_not_answered_shows_after_a_minute():
    whys = [why_unreached(known(60, failure=each, failing_since=at(0))) for each in NoAnswer]
    assert len(set(whys)) == len(NoAnswer)
    assert whys[0] == (
        "the driver's REST API could not be reached from 2030-01-01T00:00:00Z on: "
        "nothing listens on its UI port"
    )
    starting = known(59, failure=NoAnswer.REFUSED, failing_since=at(0))
    assert {why_unreached(each) for each in (None, known(), starting)} == {""}
