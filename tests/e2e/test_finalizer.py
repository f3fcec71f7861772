"""The finalizer keeps a driver until its end is recorded, and never for longer."""

import pytest

from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION, NAMESPACE, POD
from tests.support.installation import may_serve_all_namespaces
from tests.support.manifests import application
from tests.support.namespace import HOLD, is_held, name_of, uid_of
from tests.support.proxy import Status

RETRIES = {"type": "OnFailure", "onFailureRetries": 3, "onFailureRetryInterval": 1}
POLICIES = {"never": {"type": "Never"}, "on-failure": RETRIES}
CASCADES = ("Background", "Foreground", "Orphan")


def collect(ns, name="job"):
    """What the pod garbage collector does to the pods of a node that has gone."""
    ns.delete(POD, f"{name}-driver", gracePeriodSeconds=0)


def drivers_created(operator, ns):
    return operator.writes(ns.name).count(("create", "pods"))


def test_a_success_that_is_collected_while_no_operator_runs_is_still_recorded(ns, start_operator):
    operator = start_operator()
    for name, policy in POLICIES.items():
        ns.create(application(name, restartPolicy=policy))
        ns.until_state("RUNNING", name)
    operator.kill()
    for name in POLICIES:
        ns.play(f"{name}-driver", "exit 0")
        ns.until_exit(name)
        collect(ns, name)
        assert is_held(ns.driver(name))

    explanation = ns.stoker("explain", "never").stdout
    assert "pod never-driver is deleted" in " ".join(explanation.split())
    assert labels.RUN_TRACKING in explanation

    operator.start()
    ns.until(lambda: not any(map(ns.driver, POLICIES)))
    for name in POLICIES:
        assert (ns.state(name), ns.outcomes(name)) == ("COMPLETED", ["Succeeded"])
    assert drivers_created(operator, ns) == len(POLICIES)


@pytest.mark.parametrize("code", [500, 403])
def test_a_job_whose_status_cannot_be_written_runs_once(ns, start_operator, proxy, code):
    operator = start_operator(proxy=proxy)
    refusing = proxy.inject(Status(code), resource="sparkapplications/status")
    ns.create(application(script="exit 0", restartPolicy={"type": "Never"}))
    first = ns.until_exit()
    collect(ns)
    # A new process remembers nothing, so only the pod can tell it of the run.
    operator.restart()
    tried = refusing.hits
    ns.until(lambda: refusing.hits > tried)
    assert (ns.status(), uid_of(ns.driver())) == ({}, uid_of(first))

    refusing.remove()
    operator.restart()
    ns.until(lambda: not ns.driver())
    assert (ns.state(), ns.outcomes()) == ("COMPLETED", ["Succeeded"])
    assert drivers_created(operator, ns) == 1


def test_the_finalizer_costs_one_write_and_the_finished_driver_stays(ns, start_operator, proxy):
    start_operator(proxy=proxy)
    ns.create(application(driver={"template": {"metadata": {"finalizers": [HOLD]}}}))
    ns.until_ready()
    assert is_held(ns.driver())
    assert not any(map(is_held, ns.executors()))
    ns.play("job-driver", "stop; exit 0")
    ns.until(lambda: not is_held(ns.driver()))
    assert ns.state() == "COMPLETED"
    assert ns.driver()["metadata"]["finalizers"] == [HOLD]
    assert "deletionTimestamp" not in ns.driver()["metadata"]

    # Whatever the release set off has been done once a later change is decided on.
    generation = ns.edit(timeToLiveSeconds=600)["metadata"]["generation"]
    ns.until(lambda: ns.status()["observedGeneration"] == generation)
    writes = [r for r in proxy.requests if r.verb in ("create", "update", "patch", "delete")]
    assert [(r.verb, r.resource) for r in writes if r.name == "job-driver"] == [("patch", "pods")]
    assert [r.verb for r in writes if r.resource == "pods"].count("create") == 1
    assert [r for r in writes if r.resource == "sparkapplications"] == []


@pytest.mark.parametrize("stopped", [False, True], ids=["operator runs", "operator stopped"])
def test_the_finalizer_goes_with_the_application_or_its_namespace(
    ns, new_namespace, start_operator, stopped
):
    doomed = new_namespace()
    operator = start_operator(namespaces=(ns.name, doomed.name))
    jobs = [*((ns, cascade.lower()) for cascade in CASCADES), (doomed, "job")]
    for namespace, name in jobs:
        namespace.create(application(name))
    for namespace, name in jobs:
        namespace.until_ready(name)
    if stopped:
        assert operator.stop() == 0
        assert all(is_held(namespace.driver(name)) for namespace, name in jobs)

    for cascade in CASCADES:
        ns.delete(APPLICATION, cascade.lower(), propagationPolicy=cascade)
    ns.api.delete(NAMESPACE, None, doomed.name)
    if stopped:
        for namespace, name in ((ns, "background"), (ns, "foreground"), (doomed, "job")):
            assert is_held(namespace.until_exit(name))
        ns.until(lambda: not ns.get(APPLICATION, "orphan"))
        operator.start()

    ns.until(lambda: not ns.list(APPLICATION))
    ns.until(lambda: not ns.pods("background") and not ns.pods("foreground"))
    ns.until(lambda: not is_held(ns.driver("orphan")))
    assert [pod["status"]["phase"] for pod in ns.pods("orphan")] == ["Running"] * 2
    assert "deletionTimestamp" not in ns.driver("orphan")["metadata"]
    if not may_serve_all_namespaces():
        # The operator's Role goes with the namespace, and may have gone first.
        assert doomed.stoker("release").returncode == 0
    doomed.until(lambda: not doomed.list(POD))


def test_the_driver_of_an_application_that_was_replaced_unseen_is_released(ns, start_operator):
    operator = start_operator()
    ns.create(application())
    ns.until_state("RUNNING")
    operator.kill()
    ns.delete(APPLICATION, "job")
    old = ns.until_exit()
    ns.create(application())
    operator.start()
    ns.until_driver(other_than=old)
    ns.until_state("RUNNING")
    assert ns.outcomes() == []


def test_a_driver_that_is_deleted_by_force_has_ended_whatever_its_phase(ns, operator):
    # No kubelet says any more of a pod on a dead node, or of one that has no node.
    phases = {"pending": "Pending", "running": "Running", "unknown": "Unknown"}
    ns.create(application("unscheduled", driver={"nodeSelector": {"no": "such"}}))
    ns.create(application("alive", "sleep 600; trap 0"))
    for name, phase in phases.items():
        ns.create(application(name, "manual; linger 9999"))
        ns.until(lambda name=name: (pod := ns.driver(name)) and pod["spec"].get("nodeName"))
        ns.patch(POD, f"{name}-driver", {"status": {"phase": phase}}, "status")
    states = {"unscheduled": "SUBMITTED", "alive": "RUNNING"}
    states |= {"pending": "SUBMITTED", "running": "RUNNING", "unknown": "UNKNOWN"}
    ns.until_equal(lambda: {name: ns.state(name) for name in states}, states)

    for name in states:
        collect(ns, name)
    ns.until_equal(lambda: [name_of(pod) for pod in ns.list(POD)], [])
    for name in states:
        assert (ns.state(name), ns.outcomes(name)) == ("FAILED", ["Failed"]), name
