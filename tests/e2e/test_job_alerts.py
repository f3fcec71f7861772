"""The chart's rules on a real Prometheus that scrapes the operator."""

import json
from contextlib import suppress
from types import SimpleNamespace

import urllib3
from prometheus_client import CollectorRegistry, Gauge, start_http_server

from stoker.app.sandbox.processes import free_port
from stoker.app.sandbox.tools import packaged
from stoker.core.kube.kinds import SCHEDULE
from stoker.core.reports.metrics import job_troubles
from stoker.core.reports.queue_metrics import QUEUE_GAUGES
from tests.e2e.test_daily_commands import schedule
from tests.support.builders import at
from tests.support.chart import CHART
from tests.support.manifests import application
from tests.support.measurements import stalled


def prometheus(ns, operator, folder):
    """What answers a query."""
    address = f"127.0.0.1:{free_port()}"
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(CHART / "monitoring/alerts.yaml")],
        "scrape_configs": [
            {
                "job_name": "stoker",
                "static_configs": [
                    {"targets": [operator.metrics], "labels": {"namespace": "stoker"}}
                ],
            }
        ],
    }
    (folder / "config").write_text(json.dumps(config))
    flags = f"--config.file={folder}/config", f"--storage.tsdb.path={folder}/data"
    command = [str(packaged("prometheus", "2")), *flags, f"--web.listen-address={address}"]

    def ask(path, **query):
        with suppress(urllib3.exceptions.HTTPError, ValueError):
            return urllib3.request("GET", f"http://{address}/api/v1/{path}", fields=query).json()[
                "data"
            ]
        return {}

    return ns.cluster.spawn(f"prometheus-{ns.name}", command), ask


def test_each_alert_names_its_job_and_cause(ns, start_operator, tmp_path):
    operator = start_operator()
    process, ask = prometheus(ns, operator, tmp_path)
    always = {"type": "Always", "onFailureRetryInterval": 1}
    ns.create(application("healthy"))
    ns.create(application("failed", "sleep 1; oom", timeToLiveSeconds=0))
    ns.create(application("looping", "exit 127", restartPolicy=always))
    ns.create(application("dying", executor_script="oom"))
    ns.create(schedule("exit 52"))
    ns.stoker("trigger", "yearly", check=True)
    ns.create(schedule(None) | {"metadata": {"name": "late"}})
    ns.until(lambda: ns.get(SCHEDULE, "late").get("status"))
    skipped = {"status": {"stoker": {"skippedSince": "2020-01-01T00:00:00Z"}}}
    ns.patch(SCHEDULE, "late", skipped, "status")

    def alerts():
        found = (each["labels"] for each in ask("alerts").get("alerts", ()))
        return {
            (a["alertname"], a["name"].partition("-")[0], a["cause"]) for a in found if "name" in a
        }

    try:
        ns.until_equal(
            alerts,
            {
                ("SparkApplicationFailed", "failed", "DriverContainerOOM"),
                ("SparkApplicationFailed", "yearly", "DriverHeapOOM"),
                ("SparkScheduleHasNotSucceeded", "yearly", "DriverHeapOOM"),
                ("SparkScheduleIsLate", "late", "Skipped"),
                ("SparkJobIsCrashLooping", "looping", "BadCommand"),
                ("SparkExecutorsKeepDying", "dying", "containerOOM"),
            },
        )
        summaries = [each["annotations"]["summary"] for each in ask("alerts")["alerts"]]
        assert f"{ns.name}/failed has failed: DriverContainerOOM" in summaries
        assert {rule["health"] for group in ask("rules")["groups"] for rule in group["rules"]} == {
            "ok"
        }
        (used,) = ask("query", query="stoker_core_seconds_total")["result"]
        assert (used["metric"]["exported_namespace"], float(used["value"][1]) >= 1) == (
            ns.name,
            True,
        )
    finally:
        process.kill()


def test_a_stalled_job_raises_its_alert(ns, tmp_path):
    """A stall takes minutes to be named, so the test serves the series that the core gives."""
    registry = CollectorRegistry()
    labels = ("kind", "namespace", "name", "trouble", "cause")
    gauge = Gauge("stoker_job_trouble", "", labels, registry=registry)
    (series,), _ = job_troubles([stalled("NoExecutors").subject], at(9000))
    gauge.labels(*series).set(1)
    server, _ = start_http_server(0, "127.0.0.1", registry)
    gauges = SimpleNamespace(metrics=f"127.0.0.1:{server.server_port}")
    process, ask = prometheus(ns, gauges, tmp_path)

    def alerts():
        found = ask("alerts").get("alerts", ())
        return [a for a in found if a["labels"]["alertname"] == "SparkJobIsStalled"]

    try:
        summaries = [each["annotations"]["summary"] for each in ns.until(alerts)]
        assert summaries == ["team/job has stalled: NoExecutors"]
    finally:
        process.kill()
        server.shutdown()
        server.server_close()


def test_only_a_queue_that_does_not_move_raises_its_alert(ns, tmp_path):
    """An hour is too long to wait for, so the test serves the operator's two gauges itself."""
    registry = CollectorRegistry()
    seconds = {"stuck": (3601, 3601), "moving": (3601, 3600), "new": (3600, 3601)}
    for index, name in enumerate(("longest_run_wait_seconds", "since_last_admission_seconds")):
        text, *labels = QUEUE_GAUGES[name]
        gauge = Gauge(f"stoker_{name}", text, labels, registry=registry)
        for namespace, values in seconds.items():
            gauge.labels(namespace).set(values[index])
    server, _ = start_http_server(0, "127.0.0.1", registry)
    gauges = SimpleNamespace(metrics=f"127.0.0.1:{server.server_port}")
    process, ask = prometheus(ns, gauges, tmp_path)

    def alerts():
        found = ask("alerts").get("alerts", ())
        return [a for a in found if a["labels"]["alertname"] == "SparkQueueIsNotMoving"]

    try:
        assert [each["annotations"]["summary"] for each in ns.until(alerts)] == [
            "A job in stuck has waited 1h 0m 1s, and none was admitted for an hour."
        ]
    finally:
        process.kill()
        server.shutdown()
        server.server_close()
