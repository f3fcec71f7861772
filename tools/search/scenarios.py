"""The bounds of the search. Each scenario is searched whole."""

from dataclasses import replace

from stoker.core.application.policy import Policy
from tools.search.world import Budget, Scenario

_ONE_RETRY = {"restart": "OnFailure", "retries": 1}

RETRY = Scenario("retry", Budget(exits=2, faults=1), executors=1, **_ONE_RETRY)
SUSPEND = Scenario("suspend", Budget(requests=1), executors=1)
FAULTY_STOP = replace(SUSPEND, name="faulty stop", budget=Budget(requests=1, faults=1))
CHURN = Scenario("churn", Budget(churn=2, faults=1), Policy(executor_cap=1), executors=2)
REQUEUE = Scenario(
    "requeue",
    Budget(),
    Policy(pods_ready_timeout=60, requeue_backoff_limit=1),
    executors=1,
    schedulable=False,
)
UNSCHEDULABLE = Scenario("unschedulable", Budget(faults=1), executors=1, schedulable=False)
EXIT = Scenario("exit", Budget(exits=1, churn=1, faults=1), executors=2)
EVICTION = Scenario("eviction", Budget(disruptions=1), Policy(disruption_retries=1), executors=1)
SLOW_WATCH = Scenario("slow watch", Budget(exits=1, faults=1, delays=1), executors=1)
# Kueue's policy must turn the flag's timeout off.
KUEUE = Scenario(
    "kueue",
    Budget(requests=2),
    Policy(pods_ready_timeout=60),
    executors=1,
    edits=False,
    queued=True,
)
KUEUE_EDIT = Scenario("kueue edit", Budget(requests=2, exits=1), queued=True)
TIME_TO_LIVE = Scenario("time to live", Budget(requests=1, exits=1), time_to_live=3600)
START_DEADLINE = Scenario("start deadline", Budget(faults=1), Policy(driver_start_deadline=60))
TAKEOVER = Scenario(
    "takeover", Budget(exits=1, faults=1), executors=1, taken_over=True, **_ONE_RETRY
)
NO_UI = Scenario("optional object fails", Budget(exits=1, collections=1), broken="ui-svc")
NO_SERVICE = replace(NO_UI, name="required object fails", broken="driver-svc")
TRAP = replace(EVICTION, name="trapped SIGTERM", executors=0, sigterm_code=0)
RUN_DEADLINE = Scenario("run deadline", Budget(exits=1), Policy(run_deadline=60), **_ONE_RETRY)
GROWTH = Scenario(
    "memory growth",
    Budget(exits=2, faults=1),
    Policy(memory_growth=2, memory_ceiling=4000),
    restart="OnFailure",
    retries=2,
    failure_code=52,
)
COLLECTED = Scenario("collected", Budget(exits=1, collections=1, stops=1), **_ONE_RETRY)
SKEWED = Scenario(
    "skewed node",
    Budget(exits=1, disruptions=1, collections=1, stops=1),
    sigterm_code=0,
    node_behind=3600,
)
OLD_KUBELET = replace(SKEWED, name="skewed node with only events", observes_generation=False)
TWO_OPERATORS = Scenario("two operators", Budget(exits=2, rivals=1), **_ONE_RETRY)
THIRD_RUN = replace(TWO_OPERATORS, name="two operators and three runs", retries=2)
LATE_OPERATOR = Scenario("two operators and a collection", Budget(exits=1, collections=1, rivals=1))
RERUN = Scenario(
    "two operators and a request", Budget(requests=1, exits=1, rivals=1), renames=False
)
DELETION = Scenario("deletion", Budget(requests=1, exits=1, stops=1), edits=False, deletes=True)

QUICK = (
    RETRY,
    SUSPEND,
    CHURN,
    REQUEUE,
    UNSCHEDULABLE,
    EXIT,
    EVICTION,
    SLOW_WATCH,
    KUEUE,
    KUEUE_EDIT,
    TIME_TO_LIVE,
    START_DEADLINE,
    TAKEOVER,
    NO_UI,
    NO_SERVICE,
    TRAP,
    RUN_DEADLINE,
    GROWTH,
    COLLECTED,
    SKEWED,
    OLD_KUBELET,
    TWO_OPERATORS,
    LATE_OPERATOR,
    DELETION,
    Scenario("resume", Budget(requests=2, exits=1), edits=False),
    Scenario("always", Budget(exits=2), restart="Always", executors=1),
    Scenario("disruption", Budget(disruptions=2, exits=1), Policy(disruption_retries=1)),
    Scenario(
        "long runs", Budget(exits=3), Policy(reset_retries_after=3600), executors=1, **_ONE_RETRY
    ),
)

DEEP = (
    *QUICK,
    Scenario("one request", Budget(requests=1, exits=1, faults=1)),
    FAULTY_STOP,
    RERUN,
    THIRD_RUN,
    replace(COLLECTED, name="faulty collection", budget=Budget(exits=1, collections=1, faults=1)),
    replace(RUN_DEADLINE, name="faulty run deadline", budget=Budget(exits=1, faults=1)),
    replace(RUN_DEADLINE, name="run deadline with executors", executors=1, retries=0),
    replace(GROWTH, name="memory growth and a request", budget=Budget(exits=2, requests=1)),
    replace(NO_SERVICE, name="required object and a fault", budget=Budget(exits=1, faults=1)),
    replace(NO_UI, name="optional object and a request", budget=Budget(exits=2, requests=1)),
    replace(EVICTION, name="faulty eviction", budget=Budget(disruptions=1, faults=1)),
    replace(START_DEADLINE, name="start deadline with executors", executors=1),
    replace(TAKEOVER, name="suspended takeover", budget=Budget(requests=1, faults=1), edits=False),
    replace(KUEUE, name="faulty kueue", budget=Budget(requests=2, faults=1), executors=0),
    replace(TIME_TO_LIVE, name="faulty time to live", budget=Budget(requests=1, exits=1, faults=1)),
    Scenario("slow watch and a request", Budget(requests=1, delays=1)),
    Scenario("two requests", Budget(requests=2, faults=1)),
    Scenario("two faults", Budget(exits=1, faults=2), **_ONE_RETRY),
    Scenario("resume with executors", Budget(requests=2), executors=1, edits=False),
    replace(REQUEUE, name="faulty requeue", budget=Budget(faults=1), executors=0),
    Scenario("faulty disruption", Budget(disruptions=2, faults=1), Policy(disruption_retries=1)),
)
