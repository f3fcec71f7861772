"""An edit that is refused changes nothing about the run, and loses nothing."""

import pytest

from stoker.core.kube.kinds import APPLICATION
from tests.support.manifests import application
from tests.support.namespace import uid_of

pytestmark = pytest.mark.usefixtures("operator")

ALWAYS = {"type": "Always", "onFailureRetryInterval": 1}
TYPO = {"memory": "2 gigs"}


def until_refused(ns):
    ns.until(lambda: ns.condition("SpecValid").get("status") == "False")
    assert "the edit is not applied: spec.driver.memory" in ns.condition("SpecValid")["message"]


def test_a_refused_edit_does_not_change_the_restart_policy(ns):
    ns.create(application(restartPolicy={"type": "Never"}))
    ns.until_state("RUNNING")
    first = ns.driver()
    ns.edit(restartPolicy=ALWAYS, driver=TYPO)
    until_refused(ns)
    ns.play("job-driver", "exit 0")
    ns.until_state("COMPLETED")
    assert (ns.outcomes(), uid_of(ns.driver())) == (["Succeeded"], uid_of(first))


@pytest.mark.parametrize("memory", ["512m", "2g"], ids=["undone", "fixed"])
def test_a_restart_waits_visibly_until_the_edit_is_mended(ns, memory):
    ns.create(application(restartPolicy=ALWAYS))
    ns.until_state("RUNNING")
    first = ns.driver()
    ns.edit(driver=TYPO)
    until_refused(ns)
    ns.play("job-driver", "exit 1")
    ns.until(lambda: "invalid edit is fixed" in ns.condition("Waiting").get("message", ""))
    assert (ns.state(), uid_of(ns.driver())) == ("FAILING", uid_of(first))

    ns.edit(driver={"memory": memory})
    ns.until_driver(other_than=first)
    ns.until_state("RUNNING")
    assert ns.outcomes() == ["Failed"]
    assert ns.condition("SpecValid").get("status") != "False"


def test_an_annotation_that_cannot_be_read_keeps_its_last_value(ns):
    key = "stoker.dev/disruption-retries"
    ns.create(application(annotations={key: "1"}, restartPolicy={"type": "Never"}))
    ns.until_state("RUNNING")
    first = ns.driver()
    ns.patch(APPLICATION, "job", {"metadata": {"annotations": {key: "several"}}})
    ns.until(lambda: [e for e in ns.events() if e["type"] == "Warning" and key in e["message"]])
    assert uid_of(ns.driver()) == uid_of(first)

    ns.play("job-driver", "evict")
    ns.until(lambda: ns.outcomes())
    assert ns.outcomes() == ["Disrupted"]
    ns.until_driver(other_than=first)
