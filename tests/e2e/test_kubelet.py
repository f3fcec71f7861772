"""The stand-in for the kubelet, with no operator."""

import base64
import json
import subprocess
from datetime import datetime

import pytest

from stoker.app.sandbox.api import path
from stoker.app.sandbox.tools import tool
from stoker.core.kube.kinds import POD
from tests.support.kubelet_pods import RECORDING, create_all, reports
from tests.support.manifests import CLOCK_SKEW, pod, shell
from tests.support.waiting import holds


def state(ns, name="p"):
    statuses = ns.get(POD, name)["status"].get("containerStatuses")
    return statuses[0]["state"] if statuses else {}


def until_phase(ns, phase, name="p"):
    ns.until(lambda: ns.get(POD, name)["status"]["phase"] == phase)
    return ns.get(POD, name)["status"]


def process(script, **container):
    """A pod whose container really runs."""
    main = {"name": "main", "image": "shell", "command": ["sh", "-c", script, "sh"]}
    return pod("p", containers=[main | container])


def last_words(ns, name="p"):
    """The container's exit code as the last watch event before the pod's removal shows it."""
    since = ns.get(POD, name)["metadata"]["resourceVersion"]
    ns.delete(POD, name)
    last = next(o for change, o in ns.api.watch(POD, ns.name, since) if change == "DELETED")
    return last["status"]["containerStatuses"][0]["state"]["terminated"]["exitCode"]


@pytest.mark.parametrize(
    ("script", "phase", "code", "reason"),
    [
        ("sleep 0.1; exit 0", "Succeeded", 0, "Completed"),
        ("exit 3", "Failed", 3, "Error"),
        ("oom", "Failed", 137, "OOMKilled"),
        ("dance", "Failed", 128, "StartError"),
    ],
)
def test_a_script_ends_its_pod(ns, script, phase, code, reason):
    ns.create(pod("p", script))
    until_phase(ns, phase)
    end = state(ns)["terminated"]
    assert (end["exitCode"], end["reason"]) == (code, reason)


def test_it_reports_what_a_real_kubelet_does_for_the_same_pods(ns):
    create_all(ns)
    ns.until_equal(lambda: reports(ns), json.loads(RECORDING.read_text()), 20)
    assert ns.api.text(path(POD, ns.name, "init", "log"), container="second") == "2\n"


def test_an_init_container_shares_the_pods_volumes(ns):
    mounts = [{"name": "shared", "mountPath": "/shared"}]
    manifest = process("cat /shared/word", volumeMounts=mounts)
    manifest["spec"] |= {
        "initContainers": [shell("fetch", "echo here > /shared/word", volumeMounts=mounts)],
        "volumes": [{"name": "shared", "emptyDir": {}}],
    }
    ns.create(manifest)
    until_phase(ns, "Succeeded")
    assert ns.logs("p") == "here\n"


def test_an_evicted_pod_has_a_reason_and_a_killed_container(ns):
    ns.create(pod("p", "evict"))
    status = until_phase(ns, "Failed")
    assert (status["reason"], state(ns)["terminated"]["exitCode"]) == ("Evicted", 137)
    assert "DisruptionTarget" in [condition["type"] for condition in status["conditions"]]


def test_an_unpullable_image_waits_until_its_script_changes(ns):
    ns.create(pod("p", "unpullable"))
    assert ns.until(lambda: state(ns))["waiting"]["reason"] == "ImagePullBackOff"
    ns.play("p", "exit 0")
    until_phase(ns, "Succeeded")


def test_a_sidecar_keeps_the_pod_running(ns):
    containers = [{"name": name, "image": "scripted"} for name in ("main", "sidecar")]
    ns.create(pod("p", "exit 0", containers=containers))
    ns.until(lambda: "terminated" in state(ns))
    assert ns.get(POD, "p")["status"]["phase"] == "Running"


@pytest.mark.parametrize(
    ("manifest", "code"),
    [
        (pod("p", "log up"), 143),
        (pod("p", "log up; linger 60", terminationGracePeriodSeconds=1), 137),
        (pod("p", "log up; trap 0"), 0),
        (process("trap 'exit 7' TERM; echo up; sleep 60 & wait"), 7),
    ],
)
def test_a_deleted_pod_gets_its_grace_period_and_its_exit_is_reported(ns, manifest, code):
    ns.create(manifest)
    until_phase(ns, "Running")
    ns.until(lambda: ns.logs("p"))
    assert last_words(ns) == code


def said(ns):
    return sorted(
        f"{e['reason']}: {e['message']}" for e in ns.events("p") if e["source"].get("host")
    )


def test_a_pod_that_is_deleted_as_it_runs_is_killed_under_a_new_generation(ns):
    ns.create(pod("p", "trap 0"))
    assert until_phase(ns, "Running")["observedGeneration"] == 1
    ns.hold(POD, "p")
    ns.delete(POD, "p")
    assert until_phase(ns, "Succeeded")["observedGeneration"] == 2
    assert said(ns) == ["Killing: Stopping container main", "Started: Started container main"]


def test_nothing_more_is_said_of_a_finished_pod_that_is_deleted(ns):
    ns.create(pod("p", "exit 0"))
    status = until_phase(ns, "Succeeded")
    ns.hold(POD, "p")
    ns.delete(POD, "p")
    holds(lambda: ns.get(POD, "p")["status"] == status, seconds=1)
    assert (status["observedGeneration"], ns.get(POD, "p")["metadata"]["generation"]) == (1, 2)
    assert said(ns) == ["Started: Started container main"]


def test_only_the_containers_that_still_run_are_killed(ns):
    containers = [{"name": name, "image": "scripted"} for name in ("main", "sidecar")]
    ns.create(pod("p", "exit 0", containers=containers))
    ns.until(lambda: "terminated" in state(ns))
    assert last_words(ns) == 0
    assert [e["message"] for e in ns.events("p", "Killing")] == ["Stopping container sidecar"]


@pytest.mark.parametrize(("skew", "hours"), [("-7200", -2), ("3600", 1), ("soon", 0)])
def test_a_pod_can_have_a_node_with_a_wrong_clock(ns, skew, hours):
    manifest = pod("p", "exit 0")
    manifest["metadata"]["annotations"][CLOCK_SKEW] = skew
    created = datetime.fromisoformat(ns.create(manifest)["metadata"]["creationTimestamp"])
    times = (
        until_phase(ns, "Succeeded")["startTime"],
        state(ns)["terminated"]["finishedAt"],
        ns.events("p", "Started")[0]["lastTimestamp"],
    )
    ahead = [datetime.fromisoformat(each) - created for each in times]
    assert [round(each.total_seconds() / 3600) for each in ahead] == [hours] * 3


def test_a_process_waits_for_its_volumes_and_gets_its_files_and_environment(ns):
    manifest = process(
        'cat /etc/job/greeting; echo " $$1 $FROM_word $PASSWORD $BOTH"',
        args=["$(NAME)"],
        envFrom=[{"prefix": "FROM_", "configMapRef": {"name": "words"}}],
        env=[
            {"name": "NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": "login", "key": "key"}}},
            {"name": "BOTH", "value": "$(NAME)+$$(NAME)+$(UNSET)"},
        ],
        volumeMounts=[{"name": "files", "mountPath": "/etc/job"}],
    )
    source = {"name": "words", "items": [{"key": "word", "path": "greeting"}]}
    manifest["spec"]["volumes"] = [{"name": "files", "configMap": source}]
    ns.create(manifest)
    ns.until(lambda: ns.events("p", "FailedMount"))
    for kind, name, data in (
        ("Secret", "login", {"key": base64.b64encode(b"sesame").decode()}),
        ("ConfigMap", "words", {"word": "héllo"}),
    ):
        ns.create({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "data": data})
    until_phase(ns, "Succeeded")
    assert ns.logs("p") == "héllo p héllo sesame p+$(NAME)+$(UNSET)\n"


def test_kubectl_follows_a_log_until_the_container_exits(ns):
    ns.create(pod("p", "log one; log two"))
    until_phase(ns, "Running")
    command = [tool("kubectl"), "logs", "-f", "p"]
    with subprocess.Popen(command, env=ns.environment(), stdout=subprocess.PIPE) as kubectl:
        assert kubectl.stdout.readline() + kubectl.stdout.readline() == b"one\ntwo\n"
        ns.play("p", "log three; exit 0")
        assert kubectl.stdout.read() == b"three\n"
    assert ns.api.text(path(POD, ns.name, "p", "log"), tailLines="2") == "two\nthree\n"
