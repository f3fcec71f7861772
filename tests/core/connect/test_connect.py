"""A SparkConnect's objects, and the life of its server."""

import pytest
from returns.pipeline import is_successful

from stoker.core.api.connect import decode_connect
from stoker.core.api.platform import Platform
from stoker.core.application.policy import Policy
from stoker.core.connect import lifecycle
from stoker.core.connect.render import render_connect
from stoker.core.kube import labels
from tests.support.builders import deleted, driver, executor, merged, unschedulable, when
from tests.support.conversation import REST, Conversation
from tests.support.goldens import assert_golden

READY = {"conditions": [{"type": "Ready", "status": "True"}], "podIP": "10.0.0.5"}
SERVER = "sc-server"


def document(metadata=None, **spec):
    base = {"name": "sc", "namespace": "team", "uid": "sc-uid", "generation": 1}
    return {"metadata": base | (metadata or {}), "spec": merged({"image": "spark:4"}, spec)}


def rendered(metadata=None, **spec):
    return render_connect(decode_connect(document(metadata, **spec)).unwrap(), Platform())


class Connect(Conversation):
    def __init__(self, flags=None, **spec):
        def decide(connect, observed, now):
            return lifecycle.decide(connect, observed, Policy(**flags or {}), now)

        super().__init__(document(**spec), decode_connect, decide)
        self.story = []

    def note(self, now, **options):
        """A pass, kept with the status that it leaves."""
        lines = self.talk(now, **options)
        bodies = [step for step in self.steps if type(step).__name__ in ("Patch", "Delete")]
        wrote = any(each.startswith("write") for each in lines)
        self.story.append([lines, bodies, self.status if wrote else None])
        return self

    def serve(self, phase="Running", **status):
        return self.put(self.get(SERVER) | {"status": driver(phase, **status)["status"]})

    def ready(self):
        self.talk(0)
        self.serve(**READY).talk(1)
        assert self.status["state"] == "Ready"
        return self

    def with_executor(self, number, phase="Running"):
        owners = [{"uid": self.get(SERVER)["metadata"]["uid"]}]
        return self.put(merged(executor(number, phase), {"metadata": {"ownerReferences": owners}}))


def test_the_objects_of_a_bare_spec():
    assert_golden("connect", "bare", rendered().unwrap())


def test_the_objects_of_a_full_spec():
    container = {
        "name": "main",
        "image": "server:4",
        "env": [{"name": "POD_IP", "value": "x"}, {"name": "A", "value": "b"}],
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
        "resources": {"limits": {"cpu": "4"}, "requests": {"ephemeral-storage": "1Gi"}},
        "readinessProbe": {"exec": {}},
    }
    metadata = {"labels": {"a": "b", labels.APP_NAME: "x"}, "annotations": {"c": "d"}}
    ports = [
        {"name": "web-ui", "port": 80, "targetPort": 0},
        {"port": 15002, "nodePort": 30002},
        {"port": 9},
    ]
    executors = [{"name": "helper"}, {"name": labels.EXECUTOR_CONTAINER, "image": "worker:4"}]
    plan = rendered(
        {"labels": {"team": "data"}},
        sparkVersion="4.0.4",
        sparkConf={
            "spark.text": "a b; $(rm) `x` '\"",
            "spark.driver.host": "elsewhere",
            "spark.ui.port": "4045",
            "spark.connect.grpc.binding.port": "15003",
            "spark.kubernetes.namespace": "team",
        },
        hadoopConf={"fs.a": "1", "spark.hadoop.fs.b": "2"},
        dynamicAllocation={"enabled": True, "maxExecutors": 3},
        server={
            "cores": 2,
            "memory": "2Gi",
            "template": {
                "metadata": metadata,
                "spec": {
                    "containers": [container, {"name": "side"}],
                    "volumes": [{"name": "data"}],
                },
            },
            "service": {
                "metadata": metadata | {"name": "front"},
                "spec": {"type": "NodePort", "selector": {"a": "b"}, "ports": ports},
            },
        },
        executor={
            "cores": 3,
            "memory": "3g",
            "instances": 0,
            "template": {"metadata": metadata, "spec": {"containers": executors}},
        },
    )
    assert_golden("connect", "full", plan.unwrap())


def test_sizes_become_requests():
    resources = rendered(server={"cores": 2, "memory": "1g"}).unwrap().pod["spec"]["containers"][0]
    assert resources["resources"] == {"requests": {"cpu": "2", "memory": "1408Mi"}}
    assert is_successful(
        rendered({"name": "a" * 56}, server={"service": {"metadata": {"name": "a" * 63}}})
    )


@pytest.mark.parametrize(
    ("case", "metadata", "spec"),
    [
        ("no image", {"name": "a" * 57}, {"image": None, "sparkVersion": "4 or so"}),
        (
            "values",
            {},
            {
                "server": {"memory": "lots", "service": {"metadata": {"name": "a" * 64}}},
                "executor": {"memory": "more"},
                "dynamicAllocation": {"enabled": True, "maxExecutors": 0},
                "sparkConf": {
                    "spark.master": "local",
                    "spark.ui.port": "x",
                    "spark.kubernetes.namespace": "other",
                    "a=b": "c",
                },
                "hadoopConf": {"a": "\0", "\r": ""},
            },
        ),
        (
            "shapes",
            {},
            {
                "server": {"template": {"spec": []}, "service": {"spec": {"ports": [{}]}}},
                "executor": {"template": {"metadata": 1}},
                "sparkConf": {"spark.driver.memory": "x"},
            },
        ),
    ],
)
def test_each_fault_is_named(case, metadata, spec):
    assert_golden("connect", case, list(map(str, rendered(metadata, **spec).failure().problems)))


def test_a_server_comes_up():
    connect = Connect().note(0).serve("Pending", **unschedulable()).note(1).serve().note(2)
    connect.serve(**READY).with_executor(1).with_executor(2, "").note(3)
    assert connect.status["state"] == "Ready"
    assert connect.status["executors"] == {"running": 1, "pending": 1}
    assert connect.talk(4) == [REST]
    assert_golden("connect", "coming up", connect.story)


def test_a_server_that_exits_is_replaced_later_each_time_and_its_executors_go_at_once():
    connect = Connect({"max_retry_wait": 8}).ready().with_executor(1).serve("Failed").note(10)
    assert "delete Pod exec-1" in connect.story[0][0]
    connect.remove("exec-1").note(14).note(15).remove(SERVER).note(16)
    connect.serve("Failed", containerStatuses=[], message="evicted").note(20)
    assert connect.status["stoker"]["replaceAt"] == when(28)
    connect.remove(SERVER).note(21).serve("Succeeded", containerStatuses=[]).note(621)
    assert connect.status["stoker"]["replaceAt"] == when(626)
    connect.edit(sparkVersion="5").note(622).remove(SERVER).note(623)
    assert_golden("connect", "exits", connect.story)


def test_a_lost_server_is_replaced_and_its_executors_are_removed():
    connect = Connect({"force_delete_after": 1}).ready().with_executor(1).with_executor(2)
    connect.put(deleted(connect.get("exec-2"), 0), executor(3))
    connect.put(deleted(connect.get(SERVER), 10)).note(11).note(41).remove(SERVER).note(42)
    assert {"delete Pod exec-1", f"create Pod {SERVER}"} <= set(connect.story[-1][0])
    assert "podNamePrefix=sc-sc-serve" in str(connect.get(SERVER))
    assert_golden("connect", "lost", connect.story)


def test_an_edit_never_stops_a_running_server_but_replaces_a_pending_one():
    running = Connect().ready().edit(sparkConf={"spark.ui.port": "4045"}).note(5).note(6)
    assert running.condition("SpecApplied")[1] == "RestartNeeded"
    running.remove(SERVER).note(7)
    pending = Connect().note(0).edit(image="other").note(1)
    assert f"delete Pod {SERVER}" in pending.story[-1][0]
    assert_golden("connect", "edits", [running.story, pending.story[1:]])


def test_the_service_follows_the_spec():
    connect = Connect().ready().edit(server={"service": {"spec": {"type": "NodePort"}}}).note(2)
    connect.edit(server={"service": {"metadata": {"name": "front"}}}).note(3)
    connect.remove(SERVER).put(deleted(connect.get("front", "Service"), 3)).note(4)
    assert_golden("connect", "service", connect.story)


def test_kubeflows_server_and_service_are_adopted_as_they_are():
    connect = Connect()
    unmarked = {"metadata": {"labels": {labels.FINGERPRINT: None}}}
    connect.put(*(merged(each, unmarked) for each in Connect().ready().objects.values())).note(5)
    assert connect.condition("SpecApplied")[1] == "Applied"
    assert_golden("connect", "adopted", connect.story)


@pytest.mark.parametrize(
    ("kind", "name"), [("Pod", SERVER), ("Service", SERVER), ("ConfigMap", "sc-conf")]
)
def test_a_strangers_object_is_named_and_left_alone(kind, name):
    connect = Connect().put({"kind": kind, "metadata": {"name": name}})
    assert connect.talk(0)[-1] == "wait 10: a request was refused"
    why = f"{kind} {name} exists and does not belong to this SparkConnect"
    assert connect.condition("SpecApplied") == ("False", "Refused", why)


@pytest.mark.parametrize(("code", "state"), [(400, "Failed"), (422, "Failed"), (403, "NotReady")])
def test_a_refused_server(code, state):
    connect = Connect()
    connect.refusals = {"create Pod": (code, "no")}
    connect.talk(0)
    assert connect.status["state"] == state


def test_an_invalid_spec_fails_a_new_server_and_leaves_a_running_one_alone():
    new = Connect(image=None).note(0)
    running = Connect().ready().edit(image=None).note(2)
    assert (new.status["state"], running.status["state"]) == ("Failed", "Ready")
    assert running.edit({"deletionTimestamp": when(3)}).remove().talk(3) == [REST]
    assert_golden("connect", "invalid", [new.story, running.story])
