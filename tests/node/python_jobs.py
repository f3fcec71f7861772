"""A namespace whose policy confines its jobs and names a private package index."""

from contextlib import contextmanager

from tests.support.manifests import secret
from tests.support.package_index import package_index
from tests.support.spark_policies import spark_policy
from tools.node.images import SPARK

PASSWORD = "xyzzy7:p@ss/word"

_BRIDGE = "10.88.0.1"
"""The node's address for its pods. It exists only in the node's own network."""
_ROLE = {
    "coreRequest": "50m",
    "podSecurityContext": {
        "runAsNonRoot": True,
        "runAsUser": 185,
        "seccompProfile": {"type": "RuntimeDefault"},
    },
    "securityContext": {
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "readOnlyRootFilesystem": True,
    },
}


@contextmanager
def private_index(ns, wheels):
    """Gives a list of the paths that the index is asked for."""
    with package_index(wheels, f"etl:{PASSWORD}", _BRIDGE) as (url, asked):
        ns.create(secret("packages", {"username": "etl", "password": PASSWORD}))
        index = {"stoker.dev/python-index": url, "stoker.dev/python-index-secret": "packages"}
        ns.create(spark_policy(annotations=index, driver=_ROLE, executor=_ROLE))
        yield asked


def submit(ns, folder, *arguments):
    return ns.stoker("submit", *arguments, f"--image={SPARK}", cwd=folder, timeout=400)
