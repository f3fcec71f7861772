import pytest

from stoker.core.kube.kinds import APPLICATION, POD
from tests.node import chart, preview_image
from tests.node.jobs import SESSION, WAIT, driver_log, let_go, submit, until_ended, until_waiting
from tests.support.namespace import uid_of
from tests.support.release import RELEASES, unpack

pytestmark = pytest.mark.node

TAGS = {"0.1.0": "released", "preview": preview_image.TAG}
FINGERPRINTS = {"0.1.0": "v2-", "preview": "v1-"}
SUM = """
print("The sum is", sc.range(101, numSlices=1).sum())
spark.stop()
"""


@pytest.fixture(params=[pytest.param("0.1.0", marks=pytest.mark.ci), "preview"])
def release(request, node, system, tmp_path_factory):
    """A release's name. Its chart and source replace the checkout's until the test ends."""
    old = unpack(RELEASES[request.param], tmp_path_factory.mktemp("release"))
    if old.name == "preview":
        preview_image.load(node, old.root, tmp_path_factory.mktemp("image"))
    chart.uninstall(system)
    chart.apply_crds(system, old.chart)
    chart.install(system, old.chart, TAGS[old.name])
    yield old.name
    chart.uninstall(system)


def images(system):
    return {pod["spec"]["containers"][0]["image"] for pod in system.list(POD)}


def test_a_job_runs_on_through_helm_upgrade_with_reused_values(release, ns, system):
    # The preview's CRDs keep the misspelt key, and its operator would take its loss for an edit.
    submit(ns, SESSION, WAIT, SUM, volumes=[{"name": "unused", "emptydir": {"medium": "Memory"}}])
    until_waiting(ns)
    ns.until_ready()
    pods, before = {*map(uid_of, ns.pods())}, ns.status()
    assert images(system) == {f"localhost/stoker:{TAGS[release]}"}
    assert before["stoker"]["fingerprint"].startswith(FINGERPRINTS[release])

    chart.upgrade(system)
    assert images(system) == {"localhost/stoker:test"}
    assert ns.get(APPLICATION, "job")["spec"]["volumes"] == [{"name": "unused"}]
    assert "Nothing blocks." in chart.succeeds(ns.stoker("doctor"))
    assert ({*map(uid_of, ns.pods())}, ns.state()) == (pods, "RUNNING")

    let_go(ns)
    after = until_ended(ns, "COMPLETED")
    assert "The sum is 5050\n" in driver_log(ns)
    assert uid_of(ns.driver()) in pods
    assert (after["submissionID"], after["executionAttempts"]) == (before["submissionID"], 1)
