"""What happens to each application, drawn from the seed alone.

A story is a list of acts, and the nth act befalls the nth driver. No act depends on the clock, so
a story has one right ending however slow or troubled the operator is.
"""

import random
from dataclasses import dataclass

from tests.support.manifests import CLOCK_SKEW, application

FAILURES = ("fail", "oom", "evict", "stop halfway", "collect")
_ODDS = {
    "succeed": 8,
    "fail": 4,
    "oom": 1,
    "evict": 1,
    "stop halfway": 2,
    "collect": 1,
    "suspend": 3,
    "suspend briefly": 2,
    "edit": 2,
    "rename driver": 2,
    "stay suspended": 1,
    "delete": 1,
}
_ENDINGS = {"succeed": "COMPLETED", "stay suspended": "SUSPENDED", "delete": "deleted"}
_LONGEST = 6
_NODE_CLOCKS = (-120, -5, 0, 5, 120)


@dataclass(frozen=True)
class Story:
    name: str
    retries: int
    executors: int
    acts: tuple[str, ...]
    pauses: tuple[float, ...]
    """How long each driver runs before its act."""
    ending: str
    node_clock: int = 0
    """The seconds by which the clock of its drivers' node is ahead."""

    def manifest(self):
        policy = {
            "type": "OnFailure",
            "onFailureRetries": self.retries,
            "onFailureRetryInterval": 1,
        }
        return application(
            self.name,
            # A driver that is stopped exits with 0, which must never pass for a success.
            "executors; trap 0",
            restartPolicy=policy if self.retries else {"type": "Never"},
            driver={"coreRequest": "1m", "annotations": {CLOCK_SKEW: str(self.node_clock)}},
            executor={"instances": self.executors, "coreRequest": "1m"},
        )


def stories(seed, count):
    return [_story(f"job-{n}", random.Random(f"{seed}/{n}")) for n in range(count)]


def _story(name, chance):
    retries, acts, failures, ending = chance.randrange(3), [], 0, None
    while ending is None:
        (act,) = chance.choices(list(_ODDS), list(_ODDS.values()))
        acts.append(act if len(acts) < _LONGEST - 1 else "succeed")
        # An edit brings fresh retries; a suspension neither uses nor returns one.
        failures = 0 if acts[-1] in ("edit", "rename driver") else failures + (acts[-1] in FAILURES)
        ending = "FAILED" if failures > retries else _ENDINGS.get(acts[-1])
    # No pause at all lets an act overtake the status that records its driver.
    pauses = tuple(chance.choice((0, 0.3, 1, 2)) for _ in acts)
    executors, node_clock = chance.randint(1, 2), chance.choice(_NODE_CLOCKS)
    return Story(name, retries, executors, tuple(acts), pauses, ending, node_clock)
