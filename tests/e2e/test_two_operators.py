"""Two operators that both act, as during an upgrade with no leader election."""

import itertools

from stoker.core.kube.kinds import POD
from tests.support.manifests import SCRIPT, application
from tests.support.namespace import uid_of
from tests.support.proxy import Hold, Withhold


def test_an_operator_whose_watch_lags_does_not_take_a_reruns_driver_for_a_stray(
    ns, start_operator, proxy
):
    start_operator()
    ns.create(application(script="exit 0"))
    ns.until_state("COMPLETED")
    first = ns.driver()
    lagging = start_operator(proxy=proxy)
    lag = proxy.inject(Hold(), verb="watch", resource="sparkapplications")
    # Its pods lag too at first, or its early passes would bring its copy up to date.
    pods_lag = proxy.inject(Hold(), verb="watch", resource="pods")

    ns.edit(driver={"annotations": {SCRIPT: "executors"}})
    second = ns.until_driver(other_than=first)
    ns.until_ready()
    before = len(proxy.requests)
    pods_lag.remove()

    def acts():
        calls = proxy.requests[before:]
        return [r for r in calls if r.name == "job" or r.verb == "delete" if r.handled]

    ns.until(acts)
    lag.remove()
    ns.until(lambda: {"state": "RUNNING"} in lagging.series("stoker_applications"))
    assert [r.name for r in proxy.requests[before:] if r.verb == "delete"] == []
    ns.play("job-driver", "exit 0")
    ns.until_state("COMPLETED")
    assert (ns.outcomes(), uid_of(ns.driver())) == (["Succeeded"] * 2, uid_of(second))


def test_an_operator_whose_watch_lags_does_not_submit_a_job_that_has_run(ns, start_operator, proxy):
    lagging = start_operator(proxy=proxy)
    lag = proxy.inject(Hold(), verb="watch")
    leading = start_operator()
    ns.create(application(script="exit 0"))
    ns.until_state("COMPLETED")
    ns.delete(POD, "job-driver")
    ns.until(lambda: not ns.driver())
    leading.kill()

    # It hears that the application is new, and nothing more.
    events = itertools.count()
    proxy.inject(Withhold(), resource="pods")
    proxy.inject(Withhold(), lambda request: next(events) > 0, resource="sparkapplications")
    lag.remove()
    ns.until(lambda: [r for r in proxy.requests if r.name in ("job", "job-driver") and r.handled])
    ns.until(lambda: {"state": "COMPLETED"} in lagging.series("stoker_applications"))
    assert [r for r in proxy.requests if (r.verb, r.resource) == ("create", "pods")] == []
