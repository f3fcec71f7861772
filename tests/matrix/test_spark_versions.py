"""One rendering serves every supported Spark: real jobs on the oldest and the newest."""

import base64
import subprocess
from pathlib import Path

import pytest

from stoker.app.sandbox.cluster import Cluster
from stoker.app.sandbox.tools import java_home
from stoker.core.crds import crds
from stoker.core.kube.kinds import QUOTA
from tests.support import python_project as project
from tests.support.manifests import application, quota
from tests.support.namespace import Namespace
from tests.support.operator_process import Operator
from tests.support.package_index import package_index, wheel
from tests.support.spark_versions import NEWEST, installed

pytestmark = pytest.mark.matrix
VERSIONS = ("3.5.10", NEWEST)
MAIN = """
public class Count {
    public static void main(String[] arguments) {
        var spark = org.apache.spark.sql.SparkSession.builder().getOrCreate();
        System.out.println("Counted " + spark.range(Long.parseLong(arguments[0])).rdd().count());
        spark.stop();
    }
}
"""
LONE = """
# /// script
# dependencies = ["idna"]
# ///
import idna, sitecustomize
from pyspark import SparkContext
def found(_):
    return f"{idna.VERSION} {sitecustomize.WORD}"
with SparkContext() as sc:
    print("FOUND", found(0), *sc.parallelize([0], 1).map(found).collect())
"""


@pytest.fixture(scope="module")
def cluster():
    homes = {f"spark:{version}": installed(version) for version in VERSIONS}
    with Cluster(
        crds(), spark_homes=homes, more_controllers=("deployment", "replicaset")
    ) as cluster:
        Operator(cluster).start()
        yield cluster


@pytest.fixture(params=VERSIONS)
def version(request):
    return request.param


@pytest.fixture
def ns(cluster, request):
    return Namespace(cluster, f"test-{abs(hash(request.node.name))}")


def log_of(ns, version, **spec):
    ns.create(application(image=f"spark:{version}", **spec))
    status = ns.until(lambda: ns.status().get("terminationTime") and ns.status(), timeout=400)
    log = ns.logs("job-driver")
    assert status["applicationState"] == {"state": "COMPLETED"}, log[-3000:]
    assert f"Running Spark version {version}" in log
    assert "COMPLETED" in status["executorState"].values()
    return log


def test_pyspark(ns, version):
    assert "Pi is roughly 3.1" in log_of(
        ns, version, executor={"terminationGracePeriodSeconds": 45}
    )


def test_a_python_project(ns, version, tmp_path):
    project.write(tmp_path)
    with package_index(project.published()) as (url, _):
        flags = f"--image=spark:{version}", f"--annotation=python-index={url}", *project.FLAGS
        done = ns.stoker("submit", "job.py", *flags, "--logs", cwd=tmp_path, timeout=400)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    assert f"Running Spark version {version}" in done.stdout
    assert project.seen_in(done.stdout) == project.everywhere()


def test_a_lone_script_gets_its_packages_before_the_images_own(ns, version, tmp_path):
    (tmp_path / "job.py").write_text(LONE)
    (tmp_path / "own").mkdir()
    (tmp_path / "own/sitecustomize.py").write_text("WORD = 'kept'")
    with package_index(wheel("idna")) as (url, _):
        flags = f"--annotation=python-index={url}", f"--env=PYTHONPATH={tmp_path}/own", "--logs"
        done = ns.stoker("submit", "job.py", f"--image=spark:{version}", *flags, cwd=tmp_path)
    assert "FOUND 1.0 kept 1.0 kept" in done.stdout, done.stdout[-3000:] + done.stderr


def test_dynamic_allocation(ns, version):
    allocation = {"enabled": True, "minExecutors": 0, "maxExecutors": 2}
    log = log_of(ns, version, executor={"instances": None}, dynamicAllocation=allocation)
    assert "ExecutorAllocationManager" in log
    assert "Pi is roughly 3.1" in log


@pytest.mark.parametrize("allocator", ["statefulset", "deployment"])
def test_the_newest_sparks_allocators(ns, allocator):
    conf = {"spark.kubernetes.allocation.pods.allocator": allocator}
    assert "Pi is roughly 3.1" in log_of(ns, VERSIONS[-1], sparkConf=conf)
    ns.until(lambda: not ns.executors())


def test_the_newest_spark_keeps_the_executors_template(ns):
    """The API server would refuse this pod if Spark added its defaults to the template as it is."""
    container = {
        "name": "spark-kubernetes-executor",
        "securityContext": {"capabilities": {"add": ["CAP_SYS_ADMIN"]}},
        "resizePolicy": [{"resourceName": "memory", "restartPolicy": "NotRequired"}],
    }
    template = {"spec": {"terminationGracePeriodSeconds": 45, "containers": [container]}}
    ns.create(application(image=f"spark:{NEWEST}", executor={"template": template}))
    pod = ns.until(ns.executors, timeout=400)[0]["spec"]
    (made,) = pod["containers"]
    assert pod["terminationGracePeriodSeconds"] == 45
    assert made["securityContext"] == container["securityContext"] | {
        "allowPrivilegeEscalation": True
    }
    assert container["resizePolicy"][0] in made["resizePolicy"]


def test_the_newest_spark_outlives_the_executors_that_a_quota_refuses(ns):
    """It counts each refusal as a failure, and by itself would give up at the seventh."""
    ns.create(quota({"cpu": "2"}))
    ns.until(lambda: ns.get(QUOTA, "compute").get("status", {}).get("used"))
    log = log_of(ns, NEWEST, executor={"instances": 3})
    assert log.count("Failed to create executor pod") > 6
    assert "exceeded quota: compute" in log
    assert "Pi is roughly 3.1" in log


def test_executors_that_crash_still_end_a_job_in_a_quota(ns):
    ns.create(quota({"cpu": "2"}))
    ns.until(lambda: ns.get(QUOTA, "compute").get("status", {}).get("used"))
    crashing = {"executor": {"image": "scripted"}, "executor_script": "exit 1"}
    ns.create(application(image=f"spark:{NEWEST}", **crashing))
    (run,) = ns.until_state("FAILED", timeout=400)["runs"]
    assert run["reason"] == "more than 3 executors failed"
    assert run["cause"]["class"] == "ExecutorsFailed"


@pytest.fixture
def jvm_job(ns, version, tmp_path):
    """The fields of a spec that runs MAIN."""
    (tmp_path / "Count.java").write_text(MAIN)
    tools, jars = java_home() / "bin", Path(installed(version), "jars", "*")
    subprocess.run(
        [tools / "javac", "-proc:none", "-cp", jars, "Count.java"], cwd=tmp_path, check=True
    )
    subprocess.run([tools / "jar", "cf", "count.jar", "Count.class"], cwd=tmp_path, check=True)
    jar = {"count.jar": base64.b64encode((tmp_path / "count.jar").read_bytes()).decode()}
    ns.create(
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "jar"}, "binaryData": jar}
    )
    mounted = {"configMaps": [{"name": "jar", "path": "/etc/job"}]}
    return {
        "type": "Java",
        "mainClass": "Count",
        "mainApplicationFile": "local:///etc/job/count.jar",
        "driver": mounted,
        "executor": mounted,
    }


def test_a_jvm_main_class(ns, version, jvm_job):
    assert "Counted 1000" in log_of(ns, version, arguments=["1000"], **jvm_job)


def test_the_cause_comes_from_the_annotation_where_spark_writes_one(ns, version, jvm_job):
    conf = {"spark.kubernetes.driver.annotateExitException": "true"}
    ns.create(application(image=f"spark:{version}", arguments=["x"], sparkConf=conf, **jvm_job))
    cause = ns.until_state("FAILED", timeout=400)["runs"][0]["cause"]
    error = "java.lang.NumberFormatException at Count.java:5"
    assert (cause["class"], cause["message"][-len(error) :]) == ("JvmException", error)
    annotated = "spark.exit-exception" in ns.driver()["metadata"].get("annotations", {})
    assert annotated == (version >= "4.1")
