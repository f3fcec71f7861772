"""Executor settings that the API server refuses, and some that it only just takes.

The core's tests hold validation to them, and an end-to-end test holds the API server to them.
"""


def helper(**fields):
    return {"name": "helper", "image": "busybox"} | fields


def sidecar(**fields):
    return {"sidecars": [helper(**fields)]}


def requiring(*expressions):
    terms = {"nodeSelectorTerms": [{"matchExpressions": list(expressions)}]}
    return {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}}


def from_key(source, **reference):
    return {"env": [{"name": "A", "valueFrom": {source: reference}}]}


def mounting(propagation, **fields):
    mount = {"name": CONF, "mountPath": "/a", "mountPropagation": propagation}
    return sidecar(volumeMounts=[mount], **fields)


PROBE = {"exec": {"command": ["true"]}}
FROM_NAME = {"fieldRef": {"fieldPath": "metadata.name"}}
CONF = "spark-conf-volume-exec"
GPU = "nvidia.com/gpu"
REFUSED_PODS = {
    "mount of no volume": {
        "initContainers": [helper(volumeMounts=[{"name": "missing", "mountPath": "/a"}])]
    },
    "device of no volume": sidecar(volumeDevices=[{"name": "missing", "devicePath": "/a"}]),
    "no image": sidecar(image=""),
    "container's name": sidecar(name="Not_A_Label"),
    "name twice": sidecar() | {"initContainers": [helper()]},
    "pull policy": sidecar(imagePullPolicy="always"),
    "variable with no name": sidecar(env=[{"name": ""}]),
    "variable with =": {"env": [{"name": "A=B"}]},
    "value and source": {"env": [{"name": "A", "value": "b", "valueFrom": FROM_NAME}]},
    "empty source": {"env": [{"name": "A", "valueFrom": {}}]},
    "key with no name": {"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "a"}}}]},
    "map's key": {"env": [{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "a"}}}]},
    "Secret's name": from_key("secretKeyRef", name="S_", key="a"),
    "Secret's key": from_key("secretKeyRef", name="a", key="a/b"),
    "map with no name": from_key("configMapKeyRef", key="a"),
    "key that is a path": from_key("configMapKeyRef", name="a", key="..a"),
    "propagation": mounting("Shared"),
    "propagation with no privilege": mounting("Bidirectional"),
    "pod's field": {"env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "spec.node"}}}]},
    "no mount path": sidecar(volumeMounts=[{"name": CONF, "mountPath": ""}]),
    "two sub-paths": sidecar(
        volumeMounts=[{"name": CONF, "mountPath": "/a", "subPath": "a", "subPathExpr": "b"}]
    ),
    "no topology": {
        "affinity": {
            "podAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": [{"labelSelector": {}}]
            }
        }
    },
    "port's number": sidecar(ports=[{"containerPort": 65536}]),
    "port's name": sidecar(ports=[{"containerPort": 1, "name": "prometheus-metrics"}]),
    "port's protocol": sidecar(ports=[{"containerPort": 1, "protocol": "HTTP"}]),
    "port's name twice": sidecar(ports=[{"containerPort": n, "name": "a"} for n in (1, 2)]),
    "sidecar's request over limit": sidecar(
        resources={"requests": {"memory": "2Gi"}, "limits": {"memory": "1Gi"}}
    ),
    "device with no limit": sidecar(resources={"requests": {GPU: 1}}),
    "resource's name": sidecar(resources={"limits": {"gpu": 1}}),
    "quantity": sidecar(resources={"requests": {"memory": "1GB"}}),
    "privileged": {"securityContext": {"privileged": True, "allowPrivilegeEscalation": False}},
    "probe in an init container": {"initContainers": [helper(readinessProbe=PROBE)]},
    "toleration's effect": {"tolerations": [{"key": "a", "effect": "noschedule"}]},
    "toleration's operator": {"tolerations": [{"key": "a", "operator": "Equals"}]},
    "toleration with a value": {"tolerations": [{"operator": "Exists", "value": "a"}]},
    "toleration with no key": {"tolerations": [{"operator": "Equal"}]},
    "toleration's seconds": {"tolerations": [{"key": "a", "tolerationSeconds": 0}]},
    "term's operator": requiring({"key": "a", "operator": "in", "values": ["b"]}),
    "term with no values": requiring({"key": "a", "operator": "In"}),
    "term with values": requiring({"key": "a", "operator": "DoesNotExist", "values": ["b"]}),
    **{
        f"sub-path {path}": sidecar(
            volumeMounts=[{"name": CONF, "mountPath": "/a", "subPath": path}]
        )
        for path in ("/a", "a/../b")
    },
}
FINE = {
    "env": [
        {"name": "a.b c", "value": "", "valueFrom": FROM_NAME},
        *from_key("secretKeyRef", name="a.b-c", key=".A_b-0")["env"],
    ],
    "securityContext": {"privileged": True},
    "initContainers": [helper(name="native", restartPolicy="Always", readinessProbe=PROBE)],
    "tolerations": [
        {"operator": "Exists"},
        {"key": "a", "operator": "", "value": "b", "effect": "NoExecute", "tolerationSeconds": 1},
    ],
    **requiring(
        {"key": "a", "operator": "Exists"}, {"key": "b", "operator": "Gt", "values": ["1"]}
    ),
    **sidecar(
        ports=[{"containerPort": 1}, {"containerPort": 2}, {"containerPort": 3, "name": "a" * 15}],
        resources={
            "requests": {GPU: 1, "cpu": 1, "memory": "1Gi"},
            "limits": {GPU: "1", "cpu": "1"},
        },
        volumeMounts=[
            {"name": CONF, "mountPath": "/a", "subPath": "..a", "mountPropagation": "None"},
            {"name": CONF, "mountPath": "/b", "mountPropagation": "HostToContainer"},
        ],
    ),
}
