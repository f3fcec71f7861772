"""`stoker submit` of a project, under restricted Pod Security and on a read-only root."""

import subprocess
from pathlib import Path

import pyspark
import pytest

from stoker.app.sandbox.tools import java_home
from stoker.core.kube.kinds import APPLICATION, CONFIG_MAP, POD, SCHEDULE
from stoker.core.submission.shipping.config_map import FILES_OF, shipped_in
from tests.node.chart import succeeds
from tests.node.jobs import PATIENCE
from tests.node.python_jobs import PASSWORD, private_index, submit
from tests.support import python_project as project
from tests.support.namespace import name_of

pytestmark = [pytest.mark.node, pytest.mark.usefixtures("operator")]

# Only an executor that has the jar can run the function.
TWICE = """
public class Twice {
  public static void main(String[] words) {
    var spark = new org.apache.spark.api.java.JavaSparkContext();
    var numbers = spark.parallelize(java.util.List.of(Integer.parseInt(words[0])), 1);
    System.out.println("Twice is " + numbers.map(each -> 2 * each).first());
    spark.stop();
  }
}
"""


@pytest.fixture
def ns(restricted):
    return restricted


@pytest.fixture
def asked(ns):
    with private_index(ns, project.published()) as paths:
        yield paths


@pytest.mark.ci
def test_one_command_runs_a_project_on_two_executors(ns, asked, tmp_path):
    project.write(tmp_path)
    done = submit(ns, tmp_path, "job.py", *project.FLAGS, "--logs")
    assert project.seen_in(succeeds(done)) == project.everywhere()
    fetched = sorted(path.removeprefix("/files/") for path in asked if path.startswith("/files/"))
    assert fetched == sorted(project.published())
    assert "/simple/pyspark/" not in asked
    (run,) = ns.status()["runs"]
    assert run["pythonPackages"]["versions"] == project.VERSIONS
    assert ", ".join(project.VERSIONS) in " ".join(succeeds(ns.stoker("explain", "job")).split())
    (spark,) = ns.driver()["spec"]["containers"]
    assert spark["securityContext"]["readOnlyRootFilesystem"]
    logs = succeeds(ns.kubectl("logs", "job-driver", "--all-containers"))
    assert PASSWORD[:6] not in logs + str([ns.list(each) for each in (POD, CONFIG_MAP)])


@pytest.mark.usefixtures("asked")
def test_the_next_tick_runs_new_code_while_a_run_keeps_its_own(ns, tmp_path):
    def runs():
        return sorted(ns.list(APPLICATION), key=name_of)

    def seen_by(run):
        name = name_of(run)
        ns.until(lambda: ns.state(name) in ("COMPLETED", "FAILED"), PATIENCE)
        return project.seen_in(succeeds(ns.stoker("logs", name)))

    def code():
        return set(map(name_of, ns.list(CONFIG_MAP, FILES_OF)))

    project.write(tmp_path, "first", waits=True)
    succeeds(submit(ns, tmp_path, "job.py", *project.FLAGS, "--schedule=* * * * *"))
    overlapping = {"concurrencyPolicy": "Allow", "successfulRunHistoryLimit": 2}
    ns.patch(SCHEDULE, "job", {"spec": overlapping})
    (first,) = ns.until(runs)

    project.write(tmp_path, "second")
    succeeds(submit(ns, tmp_path, "job.py", *project.FLAGS, "--update"))
    (second,) = ns.until(lambda: runs()[1:])
    succeeds(ns.stoker("suspend", "job"))
    assert seen_by(second) == project.everywhere("second")

    assert ns.state(name_of(first)) == "RUNNING"
    succeeds(ns.kubectl("exec", f"{name_of(first)}-driver", "--", "touch", "/tmp/go"))
    assert seen_by(first) == project.everywhere("first")
    old, new = (shipped_in(each["spec"]) for each in (first, second))
    assert code() == {old, new}
    ns.delete(APPLICATION, name_of(first))
    ns.until_equal(code, {new})


@pytest.mark.usefixtures("asked")
def test_a_missing_package_is_a_cause_with_its_name(ns, tmp_path):
    (tmp_path / "job.py").write_text('# /// script\n# dependencies = ["lake", "absent"]\n# ///\n')
    done = submit(ns, tmp_path, "job.py", "--wait")
    assert (done.returncode, "PythonInstallFailed" in done.stderr) == (1, True), done.stderr
    (run,) = ns.status()["runs"]
    assert run["cause"]["class"] == "PythonInstallFailed"
    assert run["cause"]["message"].startswith("absent: the index has no version")
    log = succeeds(ns.stoker("logs", "job"))
    assert "No matching distribution found for absent" in log
    assert PASSWORD[:6] not in log


@pytest.mark.usefixtures("asked")
def test_a_jar_runs_with_its_class(ns, tmp_path):
    (tmp_path / "Twice.java").write_text(TWICE)
    jars, tools = Path(pyspark.__file__).with_name("jars"), java_home() / "bin"
    for command in (
        [tools / "javac", "--release=17", "-proc:none", "-cp", f"{jars}/*", "Twice.java"],
        [tools / "jar", "cf", "twice.jar", "Twice.class"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    done = submit(ns, tmp_path, "twice.jar", "21", "--class=Twice", "--logs")
    assert "Twice is 42" in succeeds(done).splitlines()
