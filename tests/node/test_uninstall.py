"""Helm runs the chart's hooks, which release the driver pods that are losing their operator."""

import pytest

from stoker.core.kube import labels
from stoker.core.kube.kinds import NAMESPACE, POD
from tests.node import chart
from tests.support.held_pods import held_names, held_pod
from tests.support.manifests import shell
from tests.support.namespace import Namespace, name_of

pytestmark = pytest.mark.node

_SLEEPER = shell("main", "trap 'exit 0' TERM; sleep 3600 & wait", imagePullPolicy="Never")


@pytest.fixture
def installed(operator, system):
    yield
    chart.uninstall(system)


def hold_two(ns):
    """One driver that runs, and one that was deleted and that only the finalizer keeps."""
    ns.until(lambda: ns.kubectl("get", "serviceaccount", "default").returncode == 0)
    for name in ("running", "deleted"):
        ns.create(held_pod(name, containers=[_SLEEPER]))
    ns.until(lambda: [pod["status"]["phase"] for pod in ns.list(POD)] == ["Running"] * 2)
    ns.delete(POD, "deleted")
    ns.until(lambda: ns.get(POD, "deleted")["status"]["phase"] == "Succeeded")
    assert ns.get(POD, "deleted")["metadata"]["finalizers"] == [labels.RUN_TRACKING]


def assert_released(ns):
    assert held_names(ns) == []
    ns.until_equal(lambda: [name_of(pod) for pod in ns.list(POD)], ["running"])
    assert ns.get(POD, "running")["status"]["phase"] == "Running"
    ns.delete(POD, "running")
    ns.until(lambda: not ns.list(POD))


def test_nothing_is_left_terminating_after_helm_uninstall(installed, node, ns, system):
    gone, foreign = Namespace(node, "gone"), Namespace(node, "foreign")
    chart.set_values(system, {"spark": {"jobNamespaces": ["gone", "jobs"]}})
    node.api.delete(NAMESPACE, None, gone.name)
    hold_two(ns)
    hold_two(foreign)
    ns.until(lambda: not node.api.get(NAMESPACE, None, gone.name))

    chart.uninstall(system)

    assert_released(ns)
    assert held_names(foreign) == ["deleted", "running"]
    assert chart.succeeds(system.kubectl("get", "jobs,roles,rolebindings", "-o", "name")) == ""
    chart.succeeds(foreign.stoker("release"))
    assert_released(foreign)


@pytest.mark.parametrize("served", [["jobs", "staying"], [""]], ids=["Roles", "ClusterRole"])
def test_an_upgrade_releases_only_the_namespace_that_it_drops(installed, node, ns, system, served):
    staying = Namespace(node, "staying")
    chart.set_values(system, {"spark": {"jobNamespaces": served}})
    hold_two(ns)
    hold_two(staying)

    chart.set_values(system, {"spark": {"jobNamespaces": ["staying"]}})

    assert_released(ns)
    assert held_names(staying) == ["deleted", "running"]
    chart.uninstall(system)
    assert_released(staying)
