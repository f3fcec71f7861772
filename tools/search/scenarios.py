"""The bounds of the search. Each scenario is searched whole."""

from dataclasses import replace

from stoker.core.application.policy import Policy
from tools.search.world import Budget, Scenario

RETRY = Scenario("retry", Budget(exits=2, faults=1), restart="OnFailure", retries=1)
SUSPEND = Scenario("suspend", Budget(requests=1), executors=1)
CHURN = Scenario("churn", Budget(churn=2, faults=1), Policy(executor_cap=1), executors=2)
REQUEUE = Scenario(
    "requeue",
    Budget(),
    Policy(pods_ready_timeout=60, requeue_backoff_limit=1),
    executors=1,
    schedulable=False,
)
UNSCHEDULABLE = Scenario("unschedulable", Budget(faults=1), executors=1, schedulable=False)

QUICK = (
    RETRY,
    SUSPEND,
    CHURN,
    REQUEUE,
    UNSCHEDULABLE,
    Scenario("one request", Budget(requests=1, exits=1, faults=1)),
    Scenario("resume", Budget(requests=2, exits=1), edits=False),
    Scenario("always", Budget(exits=2), restart="Always"),
    Scenario("disruption", Budget(disruptions=2, exits=1), Policy(disruption_retries=1)),
    Scenario(
        "long runs",
        Budget(exits=3),
        Policy(reset_retries_after=3600),
        restart="OnFailure",
        retries=1,
    ),
)

DEEP = (
    *QUICK,
    Scenario("two requests", Budget(requests=2, faults=1)),
    Scenario("two faults", Budget(exits=1, faults=2), restart="OnFailure", retries=1),
    Scenario("resume with executors", Budget(requests=2), executors=1, edits=False),
    replace(REQUEUE, name="faulty requeue", budget=Budget(faults=1), executors=0),
    Scenario("faulty disruption", Budget(disruptions=2, faults=1), Policy(disruption_retries=1)),
)
