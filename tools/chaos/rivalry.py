"""Two operators that both act, with no Lease between them, and what is done to them."""

import random
import time
from collections import Counter

from tests.support.operator_process import Operator
from tests.support.proxy import Hold
from tests.support.waiting import until
from tools.chaos.storm import CLOCK_SKEWS

_LAGGING = (("sparkapplications",), ("pods",), ("sparkapplications", "pods"))
_DATE_SKEW = 3
"""The second one talks to an API server whose clock is that far ahead of the first one's."""


class Rival:
    def __init__(self, ns, proxy, clock_skew):
        self.proxy = proxy
        self.operator = Operator(
            ns.cluster, namespaces=(ns.name,), proxy=proxy, clock_skew=clock_skew
        ).start()


class Rivalry:
    def __init__(self, ns, proxies, seed):
        proxies[1].date_skew = _DATE_SKEW
        self.replicas = [Rival(ns, *each) for each in zip(proxies, CLOCK_SKEWS, strict=True)]
        self.done = Counter()
        """How often each fault has struck."""
        self._chance = random.Random(f"{seed}/rivalry")

    def rage(self, rounds, players, collector):
        """In each round both are stopped once, and the second one's watches lag in each way."""
        for _ in range(rounds):
            self._stop_both(players, collector)
            for resources in self._chance.sample(_LAGGING, len(_LAGGING)):
                self._lag(resources, self._chance.uniform(2, 5))

    def _lag(self, resources, seconds):
        proxy = self.replicas[1].proxy
        hold = proxy.inject(Hold(), lambda request: request.resource in resources, verb="watch")
        time.sleep(seconds)
        hold.remove()
        self.done["watches lagged"] += hold.hits

    def _stop_both(self, players, collector):
        """Runs end and their drivers are collected while no operator is there to see it."""
        operators = [each.operator for each in self.replicas]
        with players.holding_back():
            time.sleep(3)
            until(lambda: players.ready or not players.at)
            operators[0].stop()
            operators[1].kill()
            ending = list(players.ready.values())
        until(lambda: not any(driver.live for driver in ending))
        for driver in ending:
            self.done["runs ended with no operator"] += collector.take(driver.name, driver.uid)
        for operator in operators:
            operator.start(wait=False)
        for operator in operators:
            operator.process.wait_until(operator.ready)
        self.done["both operators stopped"] += 1
