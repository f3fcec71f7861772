"""The hooks that release pods, without a cluster. tests/e2e/test_release.py runs them."""

import pytest

from tests.support.chart import only, render


def hooks(**values):
    objects = render({"hook": {"releasePods": True}} | values)
    return [o for o in objects if "helm.sh/hook" in o["metadata"].get("annotations", {})]


def test_plain_manifests_have_no_job_that_would_stop_the_operator_when_applied():
    assert "Job" not in {o["kind"] for o in render()}


def test_the_uninstall_hook_makes_nothing_outside_the_releases_namespace():
    objects = hooks(spark={"jobNamespaces": ["a", "b"]})
    assert [o["kind"] for o in objects] == ["Role", "RoleBinding", "Job"]
    assert {o["metadata"]["namespace"] for o in objects} == {"stoker"}
    assert {o["metadata"]["annotations"]["helm.sh/hook"] for o in objects} == {"pre-delete"}


@pytest.mark.parametrize(
    ("values", "served"),
    [
        ({"spark": {"jobNamespaces": [""]}}, []),
        ({"spark": {"jobNamespaces": ["a", "b"]}}, ["--served-namespaces=a,b"]),
        (
            {"spark": {"jobNamespaces": [], "jobNamespaceSelector": "x=y,z in (a, b)"}},
            ["--served-selector=x=y,z in (a, b)"],
        ),
        (
            {"controller": {"extraArgs": ["--namespaces=a", "--namespaces", "b"]}},
            ["--served-namespaces=default,a,b"],
        ),
    ],
)
def test_it_covers_the_namespaces_of_the_operators_own_arguments(values, served):
    (container,) = only(hooks(**values), "Job")["spec"]["template"]["spec"]["containers"]
    stop = ["prepare", "--release-pods", "--deployment=stoker-controller"]
    assert container["args"] == stop + served
