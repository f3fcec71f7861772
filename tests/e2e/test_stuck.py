"""An application never sticks in PENDING_RERUN."""

import pytest

from stoker.core.kube.kinds import POD, SERVICE
from tests.support.manifests import application
from tests.support.proxy import Withhold

RETRY = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}


@pytest.mark.parametrize("held", [(POD, "job-driver"), (SERVICE, "job-ui-svc")], ids=lambda h: h[1])
@pytest.mark.parametrize("trouble", ["none", "events withheld", "restart"])
def test_it_resubmits_once_what_held_it_up_is_released(ns, start_operator, proxy, held, trouble):
    operator = start_operator(proxy=proxy)
    ns.create(application(restartPolicy=RETRY))
    first = ns.until_driver()
    ns.until_state("RUNNING")
    ns.hold(*held)
    ns.play("job-driver", "exit 1")
    waiting = f"{held[1]} to be deleted, held by finalizer example.com/hold"
    ns.until(lambda: waiting in ns.condition("Waiting").get("message", ""))
    assert ns.state() == "PENDING_RERUN"

    if trouble == "events withheld":
        withheld = proxy.inject(Withhold())
    if trouble == "restart":
        operator.kill()
    ns.release(*held)
    if trouble == "restart":
        operator.start()

    ns.until_driver(other_than=first)
    ns.until(lambda: ns.status()["executionAttempts"] == 2)
    assert trouble != "events withheld" or withheld.hits
