from stoker.core.kube import labels
from stoker.core.kube.kinds import POD
from tests.support.manifests import application
from tests.support.namespace import name_of

CAP = "--max-tracked-executor-per-app=3"


def running(ns):
    pods = (p for p in ns.executors() if "deletionTimestamp" not in p["metadata"])
    return {name_of(p): p for p in pods if p["status"]["phase"] == "Running"}


def test_with_a_cap_of_three_the_map_follows_churn_past_id_5000(ns, start_operator):
    start_operator(CAP)
    ns.create(application(script="executors 4996", executor={"instances": 2}))

    def listed_and_live():
        states, live = ns.status().get("executorState", {}), running(ns)
        assert len(states) <= 3
        return (
            len(live) == 2
            and {n for n, s in states.items() if s == "RUNNING"} == live.keys()
            and live
        )

    for turn in range(6):
        victim = min(ns.until(listed_and_live))
        ns.delete(POD, victim) if turn % 2 else ns.play(victim, "exit 1")
        ns.until(lambda victim=victim: victim not in running(ns))
    ids = [
        int(p["metadata"]["labels"][labels.EXECUTOR_ID]) for p in ns.until(listed_and_live).values()
    ]
    assert min(ids) > 5000


def test_with_a_cap_of_three_ten_executors_are_counted_and_ready(ns, start_operator):
    start_operator(CAP)
    ns.create(application(executor={"instances": 10}))
    ns.until_ready()
    assert (len(ns.status()["executorState"]), ns.status()["executors"]["running"]) == (3, 10)
    assert ns.condition("ExecutorsTracked")["status"] == "False"
    assert len(ns.until(lambda: ns.events(reason="OverCap"))) == 1


def test_the_memory_limit_is_raised_in_place_or_a_condition_says_why_not(ns, operator):
    ns.create(application(executor={"memoryLimit": "4g"}))
    ns.create(application("guaranteed", executor={"memoryLimit": "4g", "coreLimit": "1"}))
    ns.until(
        lambda: (
            [p["spec"]["containers"][0]["resources"]["limits"] for p in ns.executors()]
            == [{"memory": "4Gi"}]
        )
    )
    refusal = ns.until(lambda: ns.condition("MemoryLimitApplied", "guaranteed"))
    assert "QOS Class may not change" in refusal["message"]
    assert ns.condition("MemoryLimitApplied") == {}
