"""Each stall on real Spark, with the operator's default waits. All jobs run side by side."""

import sys
from datetime import UTC, datetime

import pytest

from stoker.app.sandbox.processes import Child
from stoker.core.application.sampling import stalls
from stoker.core.kube.kinds import APPLICATION, CONNECT, POD
from tests.support.manifests import REAL_SPARK, application
from tests.support.namespace import Namespace
from tests.support.operator_process import Operator
from tests.support.real_programs import program
from tests.support.waiting import holds

pytestmark = [pytest.mark.spark, pytest.mark.stalls, pytest.mark.timeout(1200)]

PATIENCE = 900
# The slow job and the stream pause for longer than it takes to name a stall in the other jobs.
LONG_ENOUGH = max(stalls.IDLE_AFTER, stalls.TASKS_AFTER) + 80
STALL_TIMEOUT = {"stoker.dev/stall-timeout": "90s"}
IDLE_TIMEOUT = 60
NO_NODE = {
    "executor": {"nodeSelector": {"pool": "none"}},
    "sparkConf": {"spark.scheduler.maxRegisteredResourcesWaitingTime": "1s"},
}
STOPS = """
tasks(0)
while not pathlib.Path({gate!r}).exists():
    time.sleep(0.5)
spark.stop()
time.sleep(3600)
"""
STREAM = """
(source := pathlib.Path("input").resolve()).mkdir()
(source / "first.txt").write_text("one line")
stream = spark.readStream.text(source.as_uri()).writeStream.format("noop")
stream.trigger(processingTime="5 seconds").start().awaitTermination()
"""
# One job that outlasts the idle timeout, then jobs so short that no sample finds one running.
CLIENT = """
import sys, time
from pyspark.sql import SparkSession
spark, seconds = SparkSession.builder.remote(sys.argv[1]).getOrCreate(), int(sys.argv[2])
spark.range(1).collect()
print("connected", flush=True)
sleep = f"java_method('java.lang.Thread', 'sleep', id + {seconds * 1000})"
spark.range(1, numPartitions=1).selectExpr(sleep).collect()
for _ in range(seconds // 10):
    time.sleep(10)
    spark.range(1).collect()
"""


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    return tmp_path_factory.mktemp("stalls") / "stop"


@pytest.fixture(scope="module")
def jobs(cluster, gate):
    ns = Namespace(cluster, "stalls")
    operator = Operator(cluster, namespaces=(ns.name,)).start()
    try:
        # Idle executors are named only in a job that has finished before.
        for name in ("idle", "stream"):
            ns.create(application(name, "exit 0"))
            ns.until_state("COMPLETED", name)
        for name, lines in (("idle", "tasks(0); time.sleep(3600)"), ("stream", STREAM)):
            manifest = program(ns, name, lines, STALL_TIMEOUT)
            manifest["spec"]["driver"]["annotations"] = None
            ns.patch(APPLICATION, name, manifest)
        ns.create(program(ns, "hung", "tasks(0, 0, 0, 0, 0, 0, 0, 3600)"))
        ns.create(program(ns, "slow", f"tasks(60, {LONG_ENOUGH}, 3600)"))
        ns.create(program(ns, "no-executors", "tasks(0)", **NO_NODE))
        ns.create(program(ns, "stopped", STOPS.format(gate=str(gate))))
        once_more = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}
        ns.create(
            program(ns, "retried", "tasks(0)", STALL_TIMEOUT, restartPolicy=once_more, **NO_NODE)
        )
        small = {"memory": "512m"}
        spec = {"image": REAL_SPARK, "server": small, "executor": small | {"instances": 1}}
        kind = {"apiVersion": CONNECT.api_version, "kind": CONNECT.kind}
        ns.create(kind | {"metadata": {"name": "sc"}, "spec": spec})
        ns.until(lambda: ns.status("stopped").get("progress", {}).get("completedJobs"), PATIENCE)
        gate.touch()
        yield ns
        assert not [line for line in operator.logs() if line["level"] == "error"]
    finally:
        operator.kill()
        ns.empty()


def until_stalled(ns, name):
    return ns.until(lambda: ns.condition("Stalled", name), PATIENCE)


def named(ns, name):
    """Each stall leaves an event, so this also finds one that has ended."""
    return [event["message"] for event in ns.events(name, "Stalled")]


def seconds_since(time):
    return (datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds()


def test_a_connect_server_ends_at_its_idle_timeout_but_not_while_it_runs_jobs(jobs, tmp_path):
    def status():
        return jobs.get(CONNECT, "sc").get("status", {})

    jobs.until(lambda: status().get("state") == "Ready", PATIENCE)
    address = f"sc://{status()['server']['podIp']}:15002"
    command = [sys.executable, "-c", CLIENT, address, str(IDLE_TIMEOUT * 2)]
    client = Child(command, tmp_path / "client")
    try:
        client.wait_until(lambda: "connected" in client.output(), PATIENCE)
        timeout = {"stoker.dev/idle-timeout": f"{IDLE_TIMEOUT}s"}
        jobs.patch(CONNECT, "sc", {"metadata": {"annotations": timeout}})
        jobs.until(lambda: client.exit_code() is not None or status()["state"] != "Ready", PATIENCE)
        assert client.exit_code() == 0, client.output()
    finally:
        client.kill()
    holds(lambda: status()["state"] == "Ready", IDLE_TIMEOUT - 5)
    jobs.until(lambda: "IdleTimeout" in [each["reason"] for each in status()["conditions"]], 120)
    jobs.until(lambda: jobs.get(POD, "sc-server") is None)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("no-executors", "NoExecutors"),
        ("stopped", "SparkStopped"),
        ("hung", "NoTaskFinished"),
        ("idle", "IdleExecutors"),
    ],
)
def test_a_stall_is_named_and_its_run_goes_on(jobs, name, reason):
    condition = until_stalled(jobs, name)
    print(condition, jobs.status(name)["progress"])
    assert (condition["status"], condition["reason"]) == ("True", reason)
    assert len(jobs.until(lambda: named(jobs, name))) == 1
    holds(lambda: jobs.state(name) == "RUNNING")


def test_a_stall_timeout_stops_the_run_and_the_restart_policy_applies(jobs):
    runs = jobs.until_state("FAILED", "retried", PATIENCE)["runs"]
    causes = [(run["cause"]["class"], run["cause"]["reason"]) for run in runs]
    assert causes == [("Stalled", "NoExecutors")] * 2
    jobs.until(lambda: not jobs.pods("retried"))


def test_a_slow_job_and_an_idle_stream_are_not_named(jobs):
    def progress(name):
        return jobs.status(name).get("progress", {})

    jobs.until(lambda: progress("slow").get("completedTasks", 0) == 2, PATIENCE)
    last = jobs.until(lambda: progress("stream").get("lastTaskTime"), PATIENCE)
    jobs.until(lambda: seconds_since(last) >= LONG_ENOUGH, PATIENCE)
    for name, earlier in (("slow", []), ("stream", ["Succeeded"])):
        assert (jobs.state(name), jobs.outcomes(name)) == ("RUNNING", earlier)
        assert not jobs.condition("Stalled", name)
        assert not named(jobs, name)
        assert "failure" not in jobs.status(name)["stoker"]["sampled"]
