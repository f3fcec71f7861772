"""`helm install` on a real API server. No kubelet can run the image, so its pod is a dry run."""

import re

import pytest
import yaml

from stoker.core.kube.kinds import SERVICE_ACCOUNT, Kind
from tests.support.builders import merged
from tests.support.chart import CHART, helm
from tests.support.manifests import application

DEPLOYMENT = Kind("apps/v1", "Deployment", "deployments")
EVERYTHING = yaml.safe_load((CHART.parents[1] / "tests/deploy/everything.yaml").read_text())
SERVERS = yaml.safe_load((CHART.parents[1] / "tests/deploy/servers.yaml").read_text())


@pytest.fixture
def home(new_namespace):
    return new_namespace({"pod-security.kubernetes.io/enforce": "restricted"})


@pytest.fixture
def install(home):
    def run(values):
        arguments = ("upgrade", "--install", "stoker", CHART, "--skip-crds")
        return helm(*arguments, values=values, env=home.environment())

    yield run
    # The sandbox runs no Job. tests/e2e/test_release.py runs the hooks' commands.
    helm("uninstall", "stoker", "--no-hooks", env=home.environment())


def may(api, verb, resource, namespace, group=""):
    resource, _, subresource = resource.partition("/")
    asked = {"verb": verb, "group": group, "resource": resource, "subresource": subresource}
    review = {
        "apiVersion": "authorization.k8s.io/v1",
        "kind": "SelfSubjectAccessReview",
        "spec": {"resourceAttributes": {**asked, "namespace": namespace}},
    }
    return api.create(review)["status"]["allowed"]


def admit_pod(home, deployment="stoker-controller"):
    template = home.get(DEPLOYMENT, deployment)["spec"]["template"]
    pod = merged(template, {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "operator"}})
    return home.api.create(pod, home.name, dryRun="All")


def test_with_listed_namespaces_the_operator_has_no_rights_elsewhere(install, home, ns):
    notes = install({"spark": {"jobNamespaces": [ns.name]}})

    assert f"In {ns.name}, set spec.driver.serviceAccount to stoker-spark." in notes
    assert admit_pod(home)["spec"]["serviceAccountName"] == "stoker-controller"
    operator = ns.api.as_service_account(home.name, "stoker-controller")
    ns.until(lambda: may(operator, "create", "pods", ns.name))
    assert not may(operator, "list", "pods", "")
    assert not may(operator, "create", "pods", home.name)
    assert not may(operator, "list", "namespaces", "")
    driver = ns.api.as_service_account(ns.name, "stoker-spark")
    ns.until(lambda: may(driver, "deletecollection", "pods", ns.name))
    assert not may(driver, "create", "pods", home.name)


def test_an_upgrade_to_every_option_goes_cluster_wide_and_still_reads_no_secret(install, home, ns):
    install({"spark": {"jobNamespaces": [ns.name]}})
    # The sandbox lacks the Prometheus Operator's CRDs.
    plain = {"podMonitor": {"create": False}, "prometheusRule": {"create": False}}
    here = {"spark": {"jobNamespaces": [ns.name]}, "prometheus": plain}
    notes = install(merged(EVERYTHING, SERVERS | here))

    assert "no effect here: webhook." in notes
    assert [c["name"] for c in admit_pod(home)["spec"]["containers"]] == ["stoker", "agent"]
    home.until(lambda: home.get(SERVICE_ACCOUNT, "default"))
    for server in ("stoker-history-server", "stoker-dashboard"):
        volumes = admit_pod(home, server)["spec"]["volumes"]
        assert not [each for each in volumes if "projected" in each], "it has a token"
    operator = ns.api.as_service_account(home.name, "stoker-controller")
    ns.until(lambda: may(operator, "list", "pods", ""))
    assert may(operator, "watch", "namespaces", "")
    for verb, resource in [("get", "secrets"), ("list", "configmaps"), ("create", "pods/exec")]:
        assert not may(operator, verb, resource, ns.name)
    assert not may(operator, "update", "leases", home.name, "coordination.k8s.io")


def test_the_suites_operator_uses_the_charts_account(ns, operator):
    ns.create(application(script="exit 0"))
    ns.until_state("COMPLETED")
    assert re.fullmatch(r"system:serviceaccount:stoker:stoker.*-controller", operator.user)
    assert ("create", "pods") in operator.writes(ns.name)


def test_every_metric_in_an_alert_or_the_dashboard_is_served(ns, start_operator):
    operator = start_operator()
    ns.create(application(script="sleep 1; exit 0"))
    ns.until_state("COMPLETED")
    queries = "".join(file.read_text() for file in (CHART / "monitoring").iterdir())
    used = set(re.findall(r"\b(?:stoker|spark|process)_\w+", queries))
    assert len(used) > 10

    def unserved():
        text = operator.get(f"{operator.metrics}/metrics").data.decode()
        return {name for name in used if not re.search(rf"^(# TYPE )?{name}\b", text, re.M)}

    assert unserved() == set()
