"""What the chart renders. tests/e2e/test_install.py installs it."""

import json
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml

from stoker.app.cli.commands.run import run_command as command
from stoker.core.crds import crds
from tests.support.chart import CHART, HelmError, arguments, helm, notes, only, pod_spec, render

EVERYTHING = yaml.safe_load((CHART.parents[1] / "tests/deploy/everything.yaml").read_text())


def flags(values):
    return dict(word.removeprefix("--").split("=", 1) for word in arguments(render(values))[1:])


def grants(values):
    """Where the operator's account is given a role."""
    return sorted(
        o["metadata"].get("namespace", "*")
        for o in render(values)
        if o["kind"].endswith("Binding") and o["subjects"][0]["name"] == "stoker-controller"
    )


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["defaults", "everything"])
def test_the_chart_passes_helm_lint(values):
    assert "0 chart(s) failed" in helm("lint", "--strict", CHART, values=values)


def test_the_charts_crds_are_those_that_stoker_prints():
    printed = subprocess.check_output([sys.executable, "-m", "stoker.app", "crds"], text=True)
    current = (CHART / "crds/crds.yaml").read_text() == printed
    assert current, "run: stoker crds > deploy/chart/crds/crds.yaml"
    assert {crd["spec"]["names"]["kind"] for crd in crds()} == {
        "SparkApplication",
        "ScheduledSparkApplication",
        "SparkConnect",
        "SparkPolicy",
        "SparkRecord",
    }


def test_the_chart_has_the_packages_version():
    version = tomllib.loads((CHART.parents[1] / "pyproject.toml").read_text())["project"]["version"]
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert (chart["version"], chart["appVersion"]) == (version, version)


def test_every_value_becomes_a_flag_that_the_operator_accepts():
    words = arguments(render(EVERYTHING))[1:]
    parsed = command.make_context("run", words).params
    assert parsed["ingress_url_format"] == "{{$appName}}.example.com"
    assert parsed["ingress_annotations"] == {"example.com/rewrite": '/$(1) "x": #y'}
    assert parsed["ingress_tls"] == ({"hosts": ["*.example.com"], "secretName": "tls"},)
    hosts = ("*.{{ $appNamespace }}.example.com", "api.example.com/v1")
    assert parsed["allowed_ingress_hosts"] == hosts
    assert parsed["allowed_ingress_annotations"] == ("example.com/*",)
    assert parsed["log_url_format"] == 'https://logs.example.com/?q={"pod":"{{$driverPod}}"}'
    assert parsed["default_time_to_live"] == 31536000
    assert parsed["pods_ready_timeout"] == 600
    assert parsed["python_index"] == "https://packages.example.com/simple"
    assert parsed["python_index_secret"] == "packages"


def test_no_python_index_is_named_by_default():
    assert [each for each in flags({}) if "python" in each] == []


def test_a_cap_of_zero_is_passed_on_and_not_taken_for_unset():
    values = {"controller": {"maxTrackedExecutorPerApp": 0}}
    assert flags(values)["max-tracked-executor-per-app"] == "0"


@pytest.mark.parametrize(
    ("names", "selector", "scope", "granted"),
    [
        (["a", "b", "a"], "", {"namespaces": "a,b"}, ["a", "b", "stoker"]),
        (["a", ""], "", {}, ["*", "stoker"]),
        ([], "", {}, ["*", "stoker"]),
        ([], "x=y", {"namespace-selector": "x=y"}, ["*", "stoker"]),
        (["a"], "x=y", {"namespaces": "a", "namespace-selector": "x=y"}, ["*", "stoker"]),
    ],
)
def test_the_namespaces_decide_between_roles_and_a_cluster_role(names, selector, scope, granted):
    values = {"spark": {"jobNamespaces": names, "jobNamespaceSelector": selector}}
    assert {k: v for k, v in flags(values).items() if k.startswith("namespace")} == scope
    assert grants(values) == granted


def test_another_operators_lease_can_be_shared():
    lock = {"lockName": "theirs", "lockNamespace": "there"}
    values = {"controller": {"leaderElection": lock}}
    assert flags(values)["leader-election-lock-name"] == "theirs"
    assert flags(values)["leader-election-lock-namespace"] == "there"
    assert grants(values) == ["default", "there"]


def test_without_a_lease_two_operators_never_run_at_once():
    objects = render({"controller": {"leaderElection": {"enable": False}}})
    assert only(objects, "Deployment")["spec"]["replicas"] == 1
    assert only(objects, "Deployment")["spec"]["strategy"] == {"type": "Recreate"}
    assert "PodDisruptionBudget" not in {o["kind"] for o in objects}


def test_spark_conf_files_are_mounted_unchanged_where_the_flag_points():
    files = {"spark-defaults.conf": "  a=${b} {{ c }}\r\n# é: \\\n", "log4j2.properties": ""}
    values = {"controller": {"sparkConfDir": {"files": files}}}
    config_map, pod = only(render(values), "ConfigMap"), pod_spec(render(values))
    assert config_map["data"] == files
    assert pod["volumes"][0]["configMap"]["name"] == config_map["metadata"]["name"]
    assert pod["containers"][0]["volumeMounts"] == [
        {
            "name": pod["volumes"][0]["name"],
            "mountPath": flags(values)["spark-conf-dir"],
            "readOnly": True,
        }
    ]


def test_an_existing_config_map_can_hold_the_spark_conf():
    objects = render({"controller": {"sparkConfDir": {"configMap": "ours"}}})
    assert pod_spec(objects)["volumes"][0]["configMap"] == {"name": "ours"}


def test_the_pod_monitor_finds_the_metrics_port_whatever_labels_are_added():
    objects = render(EVERYTHING)
    monitor, template = only(objects, "PodMonitor")["spec"], only(objects, "Deployment")["spec"]
    pod_labels = template["template"]["metadata"]["labels"]
    assert monitor["selector"]["matchLabels"].items() <= pod_labels.items()
    assert monitor["selector"] == template["selector"]
    ports = {p["name"]: p["containerPort"] for p in pod_spec(objects)["containers"][0]["ports"]}
    (endpoint,) = monitor["podMetricsEndpoints"]
    assert f":{ports[endpoint['port']]}" == flags(EVERYTHING)["metrics-bind-address"] == ":9090"
    assert endpoint["path"] == flags(EVERYTHING)["metrics-endpoint"] == "/stats"


def test_a_value_for_one_object_wins_over_a_general_one():
    monitor = {"create": True, "labels": {"team": "b"}, "podMetricsEndpoint": {"port": "proxy"}}
    objects = render(
        {
            "commonLabels": {"team": "all"},
            "controller": {"labels": {"team": "a"}},
            "prometheus": {"podMonitor": monitor},
        }
    )
    deployment, monitor = only(objects, "Deployment"), only(objects, "PodMonitor")
    labelled = (deployment, deployment["spec"]["template"], monitor)
    assert [each["metadata"]["labels"]["team"] for each in labelled] == ["all", "a", "b"]
    assert monitor["spec"]["podMetricsEndpoints"][0]["port"] == "proxy"


def aggregated(values, chart=CHART):
    """The rules that the chart adds to each standard role."""
    return {
        label.rpartition("aggregate-to-")[2]: each["rules"]
        for each in render(values, chart=chart)
        for label in each["metadata"]["labels"]
        if "aggregate-to-" in label
    }


def test_with_listed_namespaces_the_chart_needs_no_cluster_wide_right():
    assert all("namespace" in each["metadata"] for each in render())
    assert "set aggregatedRoles.create=true" in notes({})


@pytest.mark.parametrize(
    ("values", "roles"),
    [
        ({"aggregatedRoles": {"create": True}}, {"view", "edit"}),
        ({"spark": {"jobNamespaces": []}}, {"view", "edit"}),
        ({"spark": {"jobNamespaces": []}, "aggregatedRoles": {"create": False}}, set()),
        ({"spark": {"jobNamespaces": []}, "controller": {"rbac": {"create": False}}}, set()),
    ],
)
def test_the_aggregated_roles_come_with_a_cluster_role_or_on_request(values, roles):
    assert aggregated(values).keys() == roles


def test_users_may_only_read_a_new_kind(tmp_path):
    crds = shutil.copytree(CHART, tmp_path / "chart") / "crds/crds.yaml"
    crds.write_text(crds.read_text() + "---\nspec:\n  names:\n    plural: others\n")
    roles = aggregated({"aggregatedRoles": {"create": True}}, tmp_path / "chart")
    for role in ("view", "edit"):
        naming = [rule["verbs"] for rule in roles[role] if "others" in str(rule["resources"])]
        assert naming == [["get", "list", "watch"]]


def test_the_queue_is_on_unless_a_value_turns_it_off():
    assert "enable-queue" not in flags({})
    assert flags({"controller": {"queue": {"enable": False}}})["enable-queue"] == "false"


def test_the_collector_is_on_unless_a_value_turns_it_off():
    assert "enable-collector" not in flags({})
    assert flags({"controller": {"collector": {"enable": False}}})["enable-collector"] == "false"


def test_the_alerts_are_shipped_whole_and_the_dashboard_follows_the_prefix():
    objects = render(EVERYTHING)
    alerts = yaml.safe_load((CHART / "monitoring/alerts.yaml").read_text())
    assert only(objects, "PrometheusRule")["spec"] == alerts
    dashboard = only(objects, "ConfigMap")["data"]["stoker.json"]
    assert json.loads(dashboard)["title"] == "Stoker"
    assert set(re.findall(r"\w*spark_", dashboard)) == {"acme_spark_"}


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"controller": {"replica": 2}}, "replica"),
        ({"hook": {"upgradeCRD": True}}, "upgradeCRD"),
        ({"controller": {"defaultServiceAccount": "Spark"}}, "defaultServiceAccount"),
        ({"controller": {"pythonIndex": {"secret": "a"}}}, "pythonIndex.secret needs"),
        ({"controller": {"pythonIndex": {"url": "https://u:p@a/simple"}}}, "pythonIndex/url"),
        ({"controller": {"pythonIndex": {"url": "a.example.com"}}}, "pythonIndex/url"),
        (
            {"controller": {"pythonIndex": {"url": "https://a", "secret": "A"}}},
            "pythonIndex/secret",
        ),
        ({"controller": {"leaderElection": {"leaseDuration": "15"}}}, "leaseDuration"),
        ({"spark": {"jobNamespaces": ["a,b"]}}, "jobNamespaces"),
        ({"controller": {"uiIngress": {"enable": "false"}}}, "uiIngress/enable"),
        ({"spark": {"rbac": {"allocators": ["daemonset"]}}}, "allocators"),
        ({"controller": {"sparkConfDir": {"files": {"a": ""}, "configMap": "b"}}}, "not both"),
        ({"prometheus": {"metrics": {"enable": False}, "podMonitor": {"create": True}}}, "enable"),
    ],
)
def test_a_wrong_value_is_refused_by_name(values, named):
    with pytest.raises(HelmError, match=named):
        render(values)


def test_the_jobs_role_is_widened_only_where_a_value_asks():
    def resources(**rbac):
        objects = render({"spark": {"rbac": rbac}})
        (role,) = (
            o for o in objects if (o["kind"], o["metadata"]["name"]) == ("Role", "stoker-spark")
        )
        return {name for rule in role["rules"][1:] for name in rule["resources"]}

    assert resources() == set()
    assert resources(allocators=["statefulset"]) == {"statefulsets", "statefulsets/scale"}
    assert resources(resize=True) == {"pods/resize", "pods"}


def test_a_checkout_with_windows_line_endings_grants_the_same_rights(tmp_path):
    crds = shutil.copytree(CHART, tmp_path / "chart") / "crds/crds.yaml"
    crds.write_bytes(crds.read_bytes().replace(b"\n", b"\r\n"))
    assert render(chart=tmp_path / "chart") == render()
