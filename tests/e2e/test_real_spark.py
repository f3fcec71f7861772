"""Real Spark, from one command and with awkward text."""

import json
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest

from stoker.app.sandbox.api import SandboxApi
from stoker.app.sandbox.processes import Child
from stoker.core.application.sampling.requests import TIMEOUT
from stoker.core.kube.kinds import APPLICATION
from tests.support.dashboard import fetch
from tests.support.manifests import REAL_SPARK, application
from tests.support.real_programs import program
from tests.support.waiting import until

ECHO = """
import json, sys
from pyspark import SparkContext, SparkConf
SparkContext._ensure_initialized()
conf = {k: v for k, v in SparkConf().getAll() if k.startswith("spark.text.")}
print("ECHO", json.dumps([conf, sys.argv[1:]]))
"""


def processes():
    """Each process's parent and command line, by its ID."""
    table = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parent = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
            if command := (folder / "cmdline").read_text(errors="replace").replace("\0", " "):
                table[int(folder.name)] = parent, command
    return table


def descendants(pid):
    table, found = processes(), {pid: ""}
    while more := {p: c for p, (parent, c) in table.items() if parent in found and p not in found}:
        found |= more
    return {each: command for each, command in found.items() if command}


def stoker(tmp_path, *arguments):
    return Child([sys.executable, "-m", "stoker.app", *arguments], tmp_path / "output")


@pytest.mark.spark
def test_the_demo_computes_pi_on_two_executors_and_the_operator_starts_no_jvm(tmp_path):
    demo = stoker(tmp_path, "demo")
    demo.wait_until(lambda: "RUNNING (2/2 executors running)" in demo.output(), timeout=400)
    running = descendants(demo.pid)
    (operator,) = (
        p for p, c in running.items() if c.startswith(f"{sys.executable} -m stoker.app run")
    )
    assert not [c for c in descendants(operator).values() if "java" in c]
    until(
        lambda: (
            sum(
                "KubernetesExecutorBackend" in c and "/bin/sh" not in c
                for c in descendants(demo.pid).values()
            )
            == 2
        )
    )
    until(lambda: demo.exit_code() is not None, timeout=400)
    assert demo.output().endswith("pi: COMPLETED\nPi is roughly 3.141593\n")
    assert demo.kill() == 0
    until(lambda: not running.keys() & processes().keys())


def test_the_demos_exit_code_follows_the_job(tmp_path):
    (tmp_path / "job.json").write_text(json.dumps(application(script="log last words; exit 1")))
    demo = stoker(tmp_path, "demo", tmp_path / "job.json")
    until(lambda: demo.exit_code() is not None)
    assert (demo.kill(), demo.output().splitlines()[-1]) == (1, "last words")


@pytest.mark.spark
def test_the_demo_runs_a_file_with_the_package_beside_it(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/word.txt").write_text("shipped")
    (tmp_path / "shop/__init__.py").write_text("WORD = open(__path__[0] + '/word.txt').read()")
    (tmp_path / "main.py").write_text("import shop, sys\nprint(shop.WORD, *sys.argv[1:])")
    demo = stoker(tmp_path, "demo", tmp_path / "main.py", "here")
    until(lambda: demo.exit_code() is not None, timeout=400)
    assert (demo.kill(), demo.output().splitlines()[-1]) == (0, "shipped here"), demo.output()


def test_the_sandbox_prints_its_kubeconfig_and_leaves_nothing_on_ctrl_c(tmp_path):
    sandbox = stoker(tmp_path, "sandbox", "--pods-ready-timeout=1m")
    sandbox.wait_until(lambda: "Ctrl-C" in sandbox.output())
    file = Path(sandbox.output().split("export KUBECONFIG=")[1].split()[0])
    config = json.loads(file.read_text())
    server = config["clusters"][0]["cluster"]
    api = SandboxApi(
        server["server"], config["users"][0]["user"]["token"], server["certificate-authority"]
    )
    api.create(application())
    until(
        lambda: (
            "pods_ready_timeout" in api.text("/apis/sparkoperator.k8s.io/v1beta2/sparkapplications")
        )
    )
    link = sandbox.output().split("The dashboard is at ")[1].split()[0]
    cookie = fetch(link).headers["Set-Cookie"].partition(";")[0]
    until(lambda: "/apps/default/job" in fetch(link.partition("?")[0], Cookie=cookie).text)
    running = descendants(sandbox.pid)
    sandbox.signal(2)
    until(lambda: sandbox.exit_code() is not None)
    assert (sandbox.kill(), file.parent.exists()) == (0, False)
    until(lambda: not running.keys() & processes().keys())


@pytest.mark.spark
def test_awkward_properties_and_arguments_reach_a_real_driver_unchanged(ns, operator):
    conf = {
        "spark.text.lines": "one\ntwo\r\n#three\n",
        "spark.text.signs": "a=b:c \\d \\\\ \\u0041 !e",
        "spark.text.leading": "  two spaces, $(HOME) and $$",
        "spark.text.scripts": "Zürich 東京 Привет 🙂",
        "spark.text.odd key:=": "v",
        "spark.text.empty": "",
    }
    arguments = ["two words", 'it\'s "quoted"', "", "--conf", "a\\b", "東京", "*", "$HOME `x`"]
    ns.create(
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": "echo"},
            "data": {"echo.py": ECHO},
        }
    )
    ns.create(
        application(
            image=REAL_SPARK,
            mainApplicationFile="local:///etc/job/echo.py",
            driver={"configMaps": [{"name": "echo", "path": "/etc/job"}]},
            sparkConf=conf,
            arguments=arguments,
        )
    )
    ns.until_state("COMPLETED", timeout=240)
    (echo,) = (line for line in ns.logs("job-driver").splitlines() if line.startswith("ECHO "))
    assert json.loads(echo.removeprefix("ECHO ")) == [conf, arguments]


@pytest.mark.spark
def test_a_run_shows_its_progress_stops_at_its_stall_timeout_and_is_measured(ns, operator):
    ns.create(program(ns, "job", "tasks(0, 0, 0, 0, 0, 0, 0, 3600)"))

    def counts():
        progress = ns.status().get("progress", {})
        return [progress.get(f"{each}Tasks") for each in ("completed", "active", "failed", "total")]

    ns.until_equal(counts, [7, 1, 0, 8], timeout=300)
    # The driver's clock is its application's start plus its duration.
    sampled = ns.status()["stoker"]["sampled"]
    answered = datetime.fromisoformat(sampled["answeredAt"]).timestamp()
    assert sampled["clock"] / 1000 == pytest.approx(answered, abs=3 * TIMEOUT)
    assert sampled["slotTime"] > 0

    ns.patch(APPLICATION, "job", {"metadata": {"annotations": {"stoker.dev/stall-timeout": "1s"}}})
    (run,) = ns.until_state("FAILED", timeout=300)["runs"]
    assert (run["cause"]["class"], run["cause"]["reason"]) == ("Stalled", "NoTaskFinished")
    measured = run["measured"]
    print(sampled, run)
    assert 0 < measured["driver"]["heapMiB"] <= 512
    assert 0 < measured["executor"]["heapMiB"] <= 512
    assert (measured["mostTasks"], measured["tasksPerExecutor"]) == (8, 1)
    assert 0 < measured["taskSeconds"] < measured["seconds"]
    assert min(measured["seen"], measured["busy"]) > 0.5
