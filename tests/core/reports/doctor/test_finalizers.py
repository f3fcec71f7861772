"""The doctor names each held pod, at a level that says whether an operator will release it."""

import pytest

from stoker.core.kube.objects import Meta
from tests.core.reports.doctor.clusters import kubeflow, lines, report, stoker, webhook
from tests.support.builders import at

STOPPED = stoker(spec={"replicas": 0})


@pytest.mark.parametrize(
    ("deployments", "deleted", "unseen", "level", "words"),
    [
        ([stoker()], None, (), "note", "until Stoker has recorded"),
        ([stoker()], at(30), (), "note", "until Stoker has recorded"),
        ([stoker(), kubeflow(), webhook()], None, (), "note", "until Stoker has recorded"),
        ([], None, ("list deployments across the cluster",), "note", "until Stoker has recorded"),
        ([stoker()], at(0), (), "warns", "stay Terminating"),
        ([], None, (), "warns", "no running Stoker"),
        ([STOPPED], None, (), "warns", "no running Stoker"),
        ([stoker("--namespaces=other")], None, (), "warns", "no running Stoker"),
        ([STOPPED, kubeflow(), webhook()], None, (), "blocks", "Kubeflow never removes it"),
    ],
)
def test_a_held_pod_is_named_with_its_command(deployments, deleted, unseen, level, words):
    pod = Meta(name="job-driver", namespace="team", deletion_timestamp=deleted)
    (line,) = lines(report(*deployments, held_pods=(pod,), unseen=unseen))
    assert line.startswith(f"{level}: The finalizer stoker.dev/run-tracking holds these pods")
    assert words in line
    assert line.endswith("Pod team/job-driver: stoker release -n team pod/job-driver")
