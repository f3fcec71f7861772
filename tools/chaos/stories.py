"""What happens to each application, drawn from the seed alone.

A story is a list of acts, and the nth act befalls the nth driver. No act depends on the clock, so
a story has one right ending however slow or troubled the operator is.
"""

import random
from dataclasses import dataclass

from tests.support.manifests import application

FAILURES = ("fail", "oom", "evict")
_ODDS = {
    "succeed": 6,
    "fail": 4,
    "oom": 1,
    "evict": 1,
    "suspend": 3,
    "suspend briefly": 2,
    "edit": 2,
    "rename driver": 2,
    "stay suspended": 1,
    "delete": 1,
}
_ENDINGS = {"succeed": "COMPLETED", "stay suspended": "SUSPENDED", "delete": "deleted"}
_LONGEST = 6


@dataclass(frozen=True)
class Story:
    name: str
    retries: int
    executors: int
    acts: tuple[str, ...]
    pauses: tuple[float, ...]
    """How long each driver runs before its act."""
    ending: str

    def manifest(self):
        policy = {
            "type": "OnFailure",
            "onFailureRetries": self.retries,
            "onFailureRetryInterval": 1,
        }
        return application(
            self.name,
            restartPolicy=policy if self.retries else {"type": "Never"},
            driver={"coreRequest": "1m"},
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
    return Story(name, retries, chance.randint(1, 2), tuple(acts), pauses, ending)
