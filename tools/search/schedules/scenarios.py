"""The bounds of the search over schedules. Each scenario is searched whole."""

from dataclasses import replace

from tools.search.schedules.world import Budget, Scenario

_EXPIRING = {"time_to_live": True}

TIME_TO_LIVE = Scenario("tick, time to live", Budget(faults=2, stalls=1), **_EXPIRING)
DELETION = Scenario("tick, deletion", Budget(faults=1, stalls=1, deletions=1, failures=1))
CLOCK = Scenario("tick, clock steps back", Budget(days=2, steps_back=1, faults=1), **_EXPIRING)
TWO_OPERATORS = Scenario("tick, two operators", Budget(faults=1), operators=2, **_EXPIRING)
REPLACE = Scenario("tick, Replace", Budget(days=2, faults=1), "Replace")
RESUME = Scenario(
    "trigger before resume",
    Budget(triggers=1, faults=1),
    suspended=True,
    trigger_day=1,
    time_to_live=True,
)
TRIGGER_FORBID = Scenario("trigger, Forbid", Budget(triggers=1, faults=1), "Forbid")
TRIGGER_REPLACE = Scenario("trigger, Replace", Budget(triggers=1, faults=1), "Replace")
TRIGGER_NOW = replace(TRIGGER_REPLACE, name="trigger now, Replace", trigger_day=None)
BACKFILL = Scenario("backfill, Forbid", Budget(backfills=1, faults=1), "Forbid")
CANCEL = Scenario("backfill, cancel", Budget(days=0, backfills=1, cancels=1, faults=1), **_EXPIRING)
FAILED_TICK = Scenario(
    "backfill, failed tick", Budget(backfills=1, failures=1, faults=1), backfill_days=(1, 1)
)
PARALLEL = Scenario("backfill, parallel", Budget(backfills=1), "Replace", parallel=2)

QUICK = (
    TIME_TO_LIVE,
    DELETION,
    CLOCK,
    TWO_OPERATORS,
    REPLACE,
    RESUME,
    TRIGGER_FORBID,
    TRIGGER_REPLACE,
    TRIGGER_NOW,
    BACKFILL,
    CANCEL,
    FAILED_TICK,
    PARALLEL,
)


def _deeper(scenario, name, operators=1, **budget):
    budget = scenario.budget._replace(**budget)
    return replace(scenario, name=f"{scenario.name}, {name}", budget=budget, operators=operators)


DEEP = (
    *QUICK,
    _deeper(TWO_OPERATORS, "deletion", 2, stalls=1, deletions=1),
    _deeper(CLOCK, "stalls", stalls=1),
    _deeper(CLOCK, "two operators", 2, days=1, faults=0),
    _deeper(REPLACE, "two operators", 2, faults=0),
    _deeper(REPLACE, "deletion", stalls=1, deletions=1),
    _deeper(RESUME, "two operators", 2),
    _deeper(TRIGGER_FORBID, "two days", days=2, stalls=1),
    _deeper(TRIGGER_FORBID, "two operators", 2, faults=0),
    _deeper(TRIGGER_REPLACE, "two days", days=2),
    _deeper(BACKFILL, "trigger", triggers=1, faults=0),
    _deeper(BACKFILL, "two operators", 2, faults=0),
    _deeper(CANCEL, "two operators", 2, faults=0),
    _deeper(FAILED_TICK, "deletion", stalls=1, deletions=1),
    _deeper(PARALLEL, "faults", faults=1, stalls=1),
)
