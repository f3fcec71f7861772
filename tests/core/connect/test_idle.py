"""`stoker.dev/idle-timeout` ends a server that has run no job, counting only time with answers."""

import pytest
from msgspec.structs import replace

from stoker.core.api.sampled import Activity, Target
from stoker.core.application.policy import Policy
from stoker.core.connect import idle
from stoker.core.connect.resource import ConnectLedger
from tests.core.application.sampling.drivers import UID as OTHER
from tests.core.application.sampling.drivers import known, sample, spark_job, unanswered
from tests.core.connect.servers import READY, SERVER, Connect
from tests.support.builders import at, merged
from tests.support.conversation import observed_of
from tests.support.tables import cases

UID, IP = "sc-server-uid", "127.0.0.5"
DELETE, CREATE = f"delete Pod {SERVER}", f"create Pod {SERVER}"
ENDED = (
    "The server ran no job for its idle timeout of 10m. "
    "To start it again, raise or remove stoker.dev/idle-timeout"
)


def with_timeout(connect, timeout):
    return connect.edit({"annotations": {"stoker.dev/idle-timeout": timeout}})


def server(timeout="10m", flags=None, **spec):
    return with_timeout(Connect(flags, **spec), timeout).ready().serve(**READY | {"podIP": IP})


def watch(connect, start, until, *jobs, take=sample, uid=UID):
    """A sample and a pass each minute. Returns the times of the writes."""
    written = []
    for now in range(start, until + 1, 60):
        connect.sampled = take(connect.sampled, now, *jobs, uid=uid)
        connect.said = connect.talk(now)
        written += [now] * any(each.startswith("write") for each in connect.said)
    return written


def ended():
    connect = server()
    watch(connect, 60, 660)
    connect.sampled = None
    return connect.without("Pod").after(670)


def target(connect, **flags):
    observed = observed_of(connect.objects.values())
    return idle.server_target(connect.subject, observed, Policy(**flags))


def changed(connect, **changes):
    return connect.put(merged(connect.get(SERVER), changes))


def test_an_idle_server_ends_at_its_timeout():
    connect = server()
    assert (watch(connect, 60, 600), connect.status["state"]) == ([60, 360], "Ready")
    watch(connect, 660, 660)
    assert {DELETE, f"Warning SparkConnectIdleTimeout: {ENDED}"} <= set(connect.said)
    assert connect.condition("ServerPodReady") == ("False", "IdleTimeout", ENDED)
    ledger = connect.subject.status.ledger
    assert (connect.status["state"], ledger.ended_idle, ledger.sampled) == ("Failed", 600, None)


@pytest.mark.parametrize("timeout", ["10m", "1s"])
def test_it_stays_ended(timeout):
    connect = with_timeout(ended(), timeout)
    assert (CREATE in connect.talk(9999), connect.status["state"]) == (False, "Failed")


@pytest.mark.parametrize("timeout", ["601s", None])
def test_it_starts_again_when_the_timeout_is_raised_or_removed(timeout):
    connect = with_timeout(ended(), timeout)
    assert CREATE in connect.talk(700)
    assert connect.subject.status.ledger.ended_idle == 0


def test_a_job_starts_the_count_again_even_if_it_ran_between_two_samples():
    connect = server()
    watch(connect, 60, 600)
    watch(connect, 660, 1200, spark_job(1, end=630))
    assert connect.status["state"] == "Ready"
    watch(connect, 1260, 1260, spark_job(1, end=630))
    assert DELETE in connect.said


def test_only_time_in_which_the_server_answered_counts():
    connect = server()
    watch(connect, 60, 600)
    watch(connect, 660, 1800, take=unanswered)
    assert connect.condition("IdleTimeCounted") == (
        "False",
        "NotSampled",
        "No idle time counts, since the driver's REST API could not be reached from "
        "2030-01-01T00:11:00Z on: no connection is made; a NetworkPolicy may keep the operator out",
    )
    watch(connect, 1860, 1860)
    assert (connect.status["state"], connect.condition("IdleTimeCounted")) == ("Ready", None)
    watch(connect, 1920, 1920)
    assert DELETE in connect.said


@cases(
    ("timeout", "jobs", "uid", "is_stored"),
    {
        "a long job": ("10m", [spark_job()], UID, True),
        "no timeout": (None, [], UID, False),
        "an earlier server's samples": ("10m", [], OTHER, False),
    },
)
def test_what_never_ends_a_server(timeout, jobs, uid, is_stored):
    connect = server(timeout)
    watch(connect, 60, 900, *jobs, uid=uid)
    stored = connect.subject.status.ledger.sampled
    assert (connect.status["state"], bool(stored)) == ("Ready", is_stored)


def test_an_old_sample_ends_nothing():
    ledger, policy = ConnectLedger(server_uid=UID), Policy(idle_timeout=60)
    sampled = known(pod_uid=UID, activity=Activity.IDLE, lasted=70)
    assert idle.idle_too_long(ledger, sampled, policy, at(90)) == replace(ledger, ended_idle=70)
    assert idle.idle_too_long(ledger, sampled, policy, at(91)) is None


def test_a_new_leader_goes_on_from_the_stored_time():
    connect = server(sparkConf={"spark.ui.port": "4100"})
    watch(connect, 60, 360)
    stored, connect.sampled = connect.sampled, None
    expected = Target(pod_uid=UID, ip=IP, port=4100, started=at(0), stored=stored)
    assert (target(connect.after(400)), stored.lasted) == (expected, 300)
    assert target(connect, collector=False) is None


def test_the_operators_own_timeout_has_a_server_sampled_too():
    assert target(server(None), idle_timeout=60).ip == IP


@cases(
    ("scene", "ip"),
    {
        "not ready yet": (lambda: server().serve(podIP=IP), ""),
        "an edit has broken its spec": (lambda: server().edit(sparkConf=7), IP),
        "it has exited": (lambda: server().serve("Failed", podIP=IP), ""),
        "the host's network": (lambda: changed(server(), spec={"hostNetwork": True}), ""),
        "no timeout": (lambda: server(None), None),
        "no UI": (lambda: server(sparkConf={"spark.ui.enabled": "false"}), None),
        "a pod of no age": (lambda: changed(server(), metadata={"creationTimestamp": None}), None),
        "no pod": (lambda: server().without("Pod"), None),
        "another pod": (lambda: changed(server(), metadata={"uid": "other"}), None),
    },
)
def test_which_address_is_called(scene, ip):
    assert getattr(target(scene()), "ip", None) == ip


@pytest.mark.parametrize(
    ("scene", "why"),
    [
        (lambda: server(flags={"collector": False}), "--enable-collector=false"),
        (lambda: server(sparkConf={"spark.ui.enabled": "false"}), "serves no REST API"),
        (lambda: changed(server(), spec={"hostNetwork": True}), "on its node's network"),
    ],
)
def test_a_timeout_that_cannot_count_says_why(scene, why):
    connect = scene().after(5)
    assert connect.condition("IdleTimeCounted")[2].endswith(why)
    assert with_timeout(connect, None).after(6).condition("IdleTimeCounted") is None
