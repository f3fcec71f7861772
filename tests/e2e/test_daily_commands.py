"""`list`, `wait`, `trigger` and `submit`, and the other commands on schedules and servers."""

import json
import subprocess
import sys

from stoker.app.sandbox.api import SandboxApi
from stoker.app.sandbox.cluster import Cluster
from stoker.core.crds import crds
from stoker.core.kube.kinds import APPLICATION, CONFIG_MAP, CONNECT, SCHEDULE
from tests.support.manifests import SCRIPT, application, config_map
from tests.support.namespace import Namespace, name_of, uid_of
from tests.support.operator_process import Operator
from tests.support.proxy import Status


def schedule(script, **spec):
    template = application(script=script)["spec"]
    return {
        "apiVersion": SCHEDULE.api_version,
        "kind": SCHEDULE.kind,
        "metadata": {"name": "yearly"},
        "spec": {"schedule": "@yearly", "timeZone": "UTC", "template": template, **spec},
    }


def server():
    pod = {"metadata": {"annotations": {SCRIPT: "log serving"}}}
    return {
        "apiVersion": CONNECT.api_version,
        "kind": CONNECT.kind,
        "metadata": {"name": "sc"},
        "spec": {"image": "scripted", "server": {"template": pod}, "executor": {}},
    }


def waiting(ns, *arguments):
    """A command that has begun to wait."""
    command = [sys.executable, "-m", "stoker.app", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen(command, env=ns.environment(), text=True, **pipes)
    assert process.stderr.readline().startswith("job: ")
    return process


def test_only_a_failed_job_exits_with_1(ns, operator):
    manifest = json.dumps(application())
    assert ns.stoker("submit", "-", "--timeout=0.5s", input=manifest).returncode == 4
    again = ns.stoker("submit", "-", "--wait", input=manifest)
    assert (again.returncode, "already exists" in again.stderr) == (3, True)
    assert ns.stoker("wait", "absent").returncode == 3
    first = ns.until_driver()
    ns.play("job-driver", "exit 5")
    assert ns.stoker("wait", "job").returncode == 1
    assert ns.kubectl("wait", "--for=condition=Failed", "sparkapp/job").returncode == 0
    with waiting(ns, "rerun", "job", "--wait") as rerun:
        ns.until_driver(other_than=first)
        ns.edit(timeToLiveSeconds=0)
        ns.play("job-driver", "exit 0")
        assert rerun.wait(90) == 0
    ns.until(lambda: not ns.get(APPLICATION, "job"))
    ns.create(application(suspend=True))
    with waiting(ns, "wait", "job") as wait:
        ns.delete(APPLICATION, "job")
        assert (wait.wait(90), "job was deleted" in wait.stderr.read()) == (3, True)


def test_a_wait_outlasts_a_restart_of_the_api_server():
    with Cluster(crds(), controller_manager=False) as cluster:
        ns = Namespace(cluster, "jobs")
        Operator(cluster).start()
        ns.create(application(script="log before"))
        ns.until_driver()
        with waiting(ns, "wait", "job", "--logs") as wait:
            assert wait.stdout.readline() == "before\n"
            cluster.stop_api_server()
            cluster.start_api_server()
            ns.play("job-driver", "log after; exit 0")
            assert (wait.wait(120), wait.stdout.read()) == (0, "after\n")


def test_submit_is_sent_again_after_a_429(ns, operator, proxy, tmp_path):
    config = SandboxApi(proxy.url, ns.api.token, ns.api.authority).write_kubeconfig(
        tmp_path / "c", ns.name
    )
    proxy.inject(Status(429), verb="get", times=1)
    proxy.inject(Status(429), resource="sparkapplications", verb="create", times=1)
    manifest = json.dumps(application(script="exit 0")) + json.dumps(config_map("words", {}))
    done = ns.stoker("submit", "-", "--wait", f"--kubeconfig={config}", input=manifest)
    answers = [each.status for each in proxy.requests if each.verb == "create"]
    assert (done.returncode, answers) == (0, [201, None, 201]), done.stderr


def test_submit_checks_first_provides_config_maps_and_ships_files(ns, tmp_path):
    def submit(*documents):
        (tmp_path / "job.json").write_text("".join(map(json.dumps, documents)))
        return ns.stoker("submit", tmp_path / "job.json")

    words = config_map("words", {"a": "1"})
    bad = submit(words, application(), application("b", driver={"memory": "lots"}))
    assert (bad.returncode, "spec.driver.memory: must be" in bad.stderr) == (1, True)
    outside = submit(application(mainApplicationFile="../etl.py"))
    assert "../etl.py: is outside the manifest's folder" in outside.stderr
    assert (ns.list(APPLICATION), ns.get(CONFIG_MAP, "words")) == ([], None)

    (tmp_path / "etl.py").write_bytes(b"\xff\r\n")
    local = application(mainApplicationFile="etl.py", image=None)
    done = submit(local, words, {"apiVersion": "v1", "kind": "Secret"})
    assert done.returncode == 0, done.stderr
    for said in ("skipping a Secret", "spec.image: is required", "configmap/words created"):
        assert said in done.stderr
    again = submit(application("b"), config_map("words", {"a": "2"}))
    assert (again.returncode, "configmap/words exists and differs" in again.stderr) == (1, True)
    (files,) = (each for each in ns.list(CONFIG_MAP) if name_of(each).startswith("job-files-"))
    assert files["binaryData"] == {"etl.py": "/w0K"}
    assert files["metadata"]["ownerReferences"][0]["uid"] == uid_of(ns.get(APPLICATION, "job"))
    assert ns.get(CONFIG_MAP, "words")["data"] == {"a": "1"}


def test_a_schedule_and_a_server_from_the_command_line(ns, operator):
    ns.create(server())
    ns.create(schedule("log for the tick; sleep 1; oom", concurrencyPolicy="Forbid"))
    ns.create(application(labels={"team": "a"}))
    done = ns.stoker("trigger", "yearly", "--at=2020-01-01T00:00", "--logs")
    assert (done.returncode, done.stdout) == (1, "for the tick\n"), done.stderr
    (run,) = ns.list(APPLICATION, "sparkoperator.k8s.io/scheduled-app-name")
    tick = {"name": "STOKER_SCHEDULED_TIME", "value": "2020-01-01T00:00:00Z"}
    assert tick in ns.driver(name_of(run))["spec"]["containers"][0]["env"]
    ns.until(lambda: ns.events("yearly", "ScheduledRunFailed"))
    assert ns.stoker("logs", "yearly").stdout == "for the tick\n"
    assert ns.stoker("logs", "-f", "connect/absent").returncode == 1
    ns.until(lambda: ns.stoker("logs", "sc").stdout == "serving\n")

    listed = {
        each["name"]: each for each in json.loads(ns.stoker("list", "-ojson").stdout)["items"]
    }
    assert listed.keys() == {"job", name_of(run), "yearly", "sc"}
    assert listed["yearly"]["usage"] == listed[name_of(run)]["usage"]
    assert listed["yearly"]["usage"]["coreSeconds"] >= 1
    header, *rows = ns.stoker("list", "--unhealthy").stdout.splitlines()
    assert header.split() == [
        "NAME",
        "STATE",
        "AGE",
        "EXECUTORS",
        "CORE-HOURS",
        "GIB-HOURS",
        "CAUSE",
    ]
    assert [row.split()[0] for row in rows] == [
        f"sparkapp/{name_of(run)}",
        "scheduledsparkapp/yearly",
    ]
    assert all("DriverContainerOOM: " in row for row in rows)
    assert ns.stoker("list", "-l", "team=a").stdout.count("\n") == 2

    said = ns.stoker("explain").stdout
    for words in (
        "yearly is Scheduled",
        "Cure       Raise spec.driver.memoryOverhead",
        f"sc://sc-server.{ns.name}.svc:15002",
        "SparkApplicationSubmitted",
    ):
        assert words in said
    assert ns.stoker("suspend", "yearly").stdout == "scheduledsparkapplication/yearly suspended\n"
    assert json.loads(ns.stoker("explain", "yearly", "-ojson").stdout)["state"] == "Suspended"
