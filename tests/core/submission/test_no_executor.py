"""A spec for which Spark or the API server would refuse every executor fails, naming the field."""

import pytest

from tests.core.submission.rendering import problems
from tests.support.executor_faults import FINE, REFUSED_PODS, mounting
from tests.support.goldens import assert_golden

K8S = "spark.kubernetes."
CLAIM = K8S + "executor.volumes.persistentVolumeClaim.data."
ON_DEMAND = {
    CLAIM + "mount.path": "/data",
    CLAIM + "options.claimName": "OnDemand",
    CLAIM + "options.storageClass": "fast",
    CLAIM + "options.sizeLimit": "1Gi",
}
ALLOCATOR = K8S + "allocation.pods.allocator"
LIMITED = {"name": "spark-kubernetes-executor", "resources": {"limits": {"cpu": 2}}}
SOURCES = [
    {"name": "a", "configMap": {}},
    {"name": "b", "emptyDir": {"sizeLimit": "10GB"}},
    {"name": "c", "hostPath": {"type": "directory"}},
    {"name": "d", "persistentVolumeClaim": {"claimName": ""}},
    {"name": "e", "secret": {}},
]
OF_SPARK = {
    "request over limit": {"executor": {"cores": 2, "coreLimit": "1200m"}},
    "driver's request over limit": {"driver": {"coreRequest": "2", "coreLimit": "1"}},
    "GPU with no vendor": {"executor": {"gpu": {"name": "gpu", "quantity": 1}}},
    "device with no vendor": {"sparkConf": {"spark.executor.resource.gpu.amount": "1"}},
    "small heap": {"executor": {"memory": "449m"}},
    "task too wide": {"executor": {"cores": 2}, "sparkConf": {"spark.task.cpus": "3"}},
    "task too wide for one core": {"sparkConf": {"spark.task.cpus": "2"}},
    "heap in Java options": {"executor": {"javaOptions": "-Xmx1g"}},
    "conf in Java options": {"sparkConf": {"spark.executor.defaultJavaOptions": "-Dspark.a=b"}},
    "prefix": {"sparkConf": {K8S + "executor.podNamePrefix": "a" * 238}},
    "claims in a Deployment": {"sparkConf": ON_DEMAND | {ALLOCATOR: "deployment"}},
    "size of a claim": {"sparkConf": ON_DEMAND | {CLAIM + "options.sizeLimit": "10GB"}},
    "port": {"executor": {"ports": [{"containerPort": 1, "name": "Long_Name", "protocol": "tcp"}]}},
    "path that Spark mounts": {
        "volumes": [{"name": "a"}],
        "executor": {"volumeMounts": [{"name": "a", "mountPath": "/opt/spark/conf"}]},
    },
    "node selector": {"executor": {"nodeSelector": {"a b": "c", "d": "e f"}}},
    "two sources": {
        "volumes": [{"name": "A", "emptyDir": {}, "nfs": {}}],
        "executor": {"volumeMounts": [{"name": "A", "mountPath": "/a"}]},
    },
    "sources": {
        "volumes": SOURCES,
        "executor": {
            "volumeMounts": [{"name": v["name"], "mountPath": v["name"]} for v in SOURCES]
        },
    },
    "Spark's port": {"executor": {"ports": [{"containerPort": 1, "name": "blockmanager"}]}},
    "template's limit": {"executor": {"cores": 4, "template": {"spec": {"containers": [LIMITED]}}}},
    "template's label": {"executor": {"template": {"metadata": {"labels": {"a b": "c d"}}}}},
    "account": {"executor": {"serviceAccount": "Spark_SA"}},
    "volume's name": {"sparkConf": {K8S + "executor.volumes.emptyDir.a_b.mount.path": "/a"}},
    "claim that is not made": {"sparkConf": {k: v for k, v in ON_DEMAND.items() if v != "1Gi"}},
    "existing claim in a Deployment": {
        "volumes": [{"name": "a", "persistentVolumeClaim": {"claimName": "a"}}],
        "executor": {"volumeMounts": [{"name": "a", "mountPath": "/a"}]},
        "sparkConf": {ALLOCATOR: "deployment"},
    },
    "the driver's scratch path": {
        "volumes": [{"name": "a"}, {"name": "spark-local-dir-1", "emptyDir": {}}],
        "driver": {"volumeMounts": [{"name": "spark-local-dir-1", "mountPath": "/a"}]},
        "executor": {"volumeMounts": [{"name": "a", "mountPath": "/a"}]},
    },
    "more than the most": {
        "executor": {"instances": 3},
        "dynamicAllocation": {"enabled": True, "initialExecutors": 3, "maxExecutors": 2},
        "sparkConf": {"spark.dynamicAllocation.minExecutors": "3"},
    },
    "off-heap": {"sparkConf": {"spark.memory.offHeap.enabled": "true"}},
    "task's device": {"sparkConf": {"spark.task.resource.gpu.amount": "0.5"}},
    "batch": {"sparkConf": {K8S + "allocation.batch.size": "0"}},
    "in a template": {"executor": {"template": {"spec": {"tolerations": [{"value": "a"}]}}}},
}
CASES = OF_SPARK | {name: {"executor": role} for name, role in REFUSED_PODS.items()}


@pytest.mark.parametrize("case", CASES)
def test_the_field_is_named(case):
    found = problems(**CASES[case])
    assert found
    assert all(each.startswith("spec.") for each in found)
    assert_golden("no_executor", case, found)


@pytest.mark.parametrize(
    "spec",
    [
        {"executor": {"cores": 2, "coreRequest": "1", "coreLimit": "1000m", "memory": "450m"}},
        {"executor": {"memory": "64m"}, "sparkConf": {"spark.testing.reservedMemory": "0"}},
        {"executor": {"cores": 2}, "sparkConf": {"spark.task.cpus": "2"}},
        {"sparkConf": {K8S + "executor.podNamePrefix": "a" * 237}},
        {"sparkConf": {K8S + "executor.podNamePrefix": "${env:PREFIX}"}},
        {"sparkConf": ON_DEMAND | {ALLOCATOR: "statefulset"}},
        {"sparkConf": {ALLOCATOR: "deployment"}},
        {"executor": FINE},
        {"executor": {"instances": 2}, "dynamicAllocation": {"enabled": True, "maxExecutors": 2}},
        {"sparkConf": {"spark.task.resource.gpu.amount": "0"}},
        {
            "sparkConf": {
                "spark.task.resource.gpu.amount": "1",
                "spark.executor.resource.gpu.amount": "1",
                "spark.executor.resource.gpu.vendor": "nvidia.com",
            }
        },
        {
            "driver": {"kubernetesMaster": "local[*]"},
            "executor": {"cores": 2, "coreLimit": "1", "tolerations": [{}]},
        },
        {
            "executor": {"ports": [{"containerPort": 1, "name": "blockmanager"}]},
            "sparkConf": {"spark.blockManager.port": "0", "spark.driver.blockManager.port": "7079"},
        },
        {
            "volumes": [{"name": "a"}],
            "executor": {"volumeMounts": [{"name": "a", "mountPath": "/var/data/spark"}]},
        },
    ],
)
def test_what_is_just_allowed(spec):
    assert problems(**spec) == []


def test_a_privileged_container_may_propagate_mounts_both_ways():
    assert problems(executor=mounting("Bidirectional", securityContext={"privileged": True})) == []
