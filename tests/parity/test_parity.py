"""The operator, and a real Spark driver after it, make what Kubeflow and its webhook made."""

import pytest

from stoker.core.kube.kinds import APPLICATION, CLAIM, CONFIG_MAP, INGRESS, POD, SERVICE
from tests.parity.comparison import CASES, manifest, neutral, recording, stokers_flags
from tests.parity.executor_maker import spark_jvm
from tests.support.builders import merged
from tests.support.manifests import shell
from tests.support.namespace import Namespace, uid_of
from tests.support.operator_process import Operator

pytestmark = pytest.mark.spark
KINDS = {"configMaps": CONFIG_MAP, "services": SERVICE, "ingresses": INGRESS, "claims": CLAIM}


@pytest.fixture(scope="module")
def driver(cluster):
    with spark_jvm(cluster) as driver:
        yield driver


@pytest.mark.parametrize("case", CASES)
def test_the_objects_equal_the_recording(cluster, driver, case):
    ns = Namespace(cluster, "default")
    before = {o["metadata"]["uid"] for kind in KINDS.values() for o in ns.list(kind)}
    # Kubeflow ran as root when it was recorded.
    user = {"HADOOP_USER_NAME": "root"}
    operator = Operator(cluster, *stokers_flags(case), namespaces=("default",), env=user).start()
    try:
        ns.create(manifest(case))
        status = ns.until_state("SUBMITTED", case)
        made = {
            name: [each for each in ns.list(kind) if each["metadata"]["uid"] not in before]
            for name, kind in KINDS.items()
        }
        made["driver"] = ns.get(POD, status["driverInfo"]["podName"])
        (conf,) = (each for each in made["configMaps"] if "spark.properties" in each["data"])
        with driver(conf):
            selector = f"sparkoperator.k8s.io/app-name={case},spark-exec-id=1"
            (made["executor"],) = ns.until(lambda: ns.list(POD, selector))
            if "memoryLimit" in manifest(case)["spec"]["executor"]:
                made["executor"] = resized(ns, made["executor"])
    finally:
        operator.kill()
        ns.delete(APPLICATION, case)

    expected = recording(case)
    ours, theirs = neutral(made), neutral(expected)
    for part in theirs:
        assert ours[part] == theirs[part], part
    assert status["driverInfo"].keys() == expected["status"]["driverInfo"].keys()


def test_an_executor_is_made_though_an_init_container_mounts_its_claim(cluster, driver):
    ns, name = Namespace(cluster, "default"), "spark-local-dir-1"
    volume = f"spark.kubernetes.executor.volumes.persistentVolumeClaim.{name}."
    options = {"claimName": "OnDemand", "storageClass": "standard", "sizeLimit": "1Gi"}
    conf = {f"{volume}options.{key}": value for key, value in options.items()}
    prepare = shell("prepare", "true", volumeMounts=[{"name": name, "mountPath": "/scratch"}])
    spec = {
        "volumes": [{"name": name, "emptyDir": {}}],
        "executor": {"initContainers": [prepare]},
        "sparkConf": conf | {volume + "mount.path": "/scratch"},
    }
    before = set(map(uid_of, ns.list(CONFIG_MAP)))
    operator = Operator(cluster, namespaces=("default",)).start()
    try:
        ns.create(merged(manifest("defaults"), {"metadata": {"name": "twice"}, "spec": spec}))
        ns.until_state("SUBMITTED", "twice")
        (conf,) = (each for each in ns.list(CONFIG_MAP) if uid_of(each) not in before)
        with driver(conf):
            (executor,) = ns.until(lambda: ns.executors("twice"))
    finally:
        operator.kill()
    (scratch,) = (each for each in executor["spec"]["volumes"] if each["name"] == name)
    assert "persistentVolumeClaim" in scratch


def resized(ns, executor):
    def changed():
        now = ns.get(POD, executor["metadata"]["name"])
        return now["metadata"]["generation"] > 1 and now

    return ns.until(changed)
