"""The node that `make test-node` has started, with the chart installed on it."""

import os
from pathlib import Path

import pytest

from stoker.app.sandbox.api import SECRET
from stoker.core.kube.kinds import CONFIG_MAP, EVENT, NAMESPACE, POD, Kind
from tests.node import chart, history_server
from tests.support.namespace import Namespace, name_of
from tools.node.node import FOLDER_VARIABLE, Node

_QUOTA = Kind("v1", "ResourceQuota", "resourcequotas")
_RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}


class Cluster(Node):
    def prepare_namespace(self, name, labels=None):
        """The chart makes the accounts."""
        if not self.api.get(NAMESPACE, None, name):
            metadata = {"name": name, "labels": labels}
            self.api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})


@pytest.fixture(scope="session")
def node():
    assert FOLDER_VARIABLE in os.environ, "These tests need a node: run `make test-node`"
    node = Cluster(Path(os.environ[FOLDER_VARIABLE]))
    node.prepare_namespace("jobs")
    node.prepare_namespace("restricted", _RESTRICTED)
    return node


@pytest.fixture(scope="session")
def system(node):
    """The operator's namespace, where Pod Security is restricted too."""
    return Namespace(node, "stoker", _RESTRICTED)


@pytest.fixture
def operator(system):
    """The checkout's chart and image. They stay for the next test."""
    _install(system)
    yield
    logs = system.kubectl("logs", "--selector=app.kubernetes.io/name=stoker", "--tail=30")
    print("The operators' logs:", logs.stdout, sep="\n")


@pytest.fixture(scope="module")
def shared_ns(node, system):
    """`operator` and `ns` in one, for a file whose tests all look at the same pods."""
    _install(system)
    yield from _emptied_afterwards(Namespace(node, "jobs"))


def _install(system):
    if not chart.is_installed(system):
        chart.apply_crds(system)
        chart.install(system)


@pytest.fixture
def history(operator, system, ns):
    """The chart's history server, to which jobs in `ns` write."""
    with history_server.running(system, ns):
        yield


@pytest.fixture
def ns(node):
    yield from _emptied_afterwards(Namespace(node, "jobs"))


@pytest.fixture
def restricted(node):
    yield from _emptied_afterwards(Namespace(node, "restricted"))


def _emptied_afterwards(ns):
    yield ns
    # pytest prints these for a test that failed.
    for pod in ns.list(POD):
        log = ns.kubectl("logs", name_of(pod), "--all-containers", "--tail=60")
        print(f"The log of {name_of(pod)}:", log.stdout, sep="\n")
    ns.empty()
    for kind in (CONFIG_MAP, SECRET, _QUOTA, EVENT):
        ns.api.delete(kind, ns.name)
