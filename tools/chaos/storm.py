"""Two operators that share a Lease, each behind its own proxy, and what is done to them."""

import json
import random
import signal
import time
from collections import Counter, defaultdict

from stoker.core.kube import labels
from tests.support.operator_process import Operator
from tests.support.proxy import Delay, Hold, LoseResponse, Status
from tests.support.waiting import until

LEASE_SECONDS = 4
CLOCK_SKEWS = (-600, 600)
"""The seconds by which the clocks of two operators' machines are ahead."""
_WRITES = ("create", "update", "patch", "delete")
_ALL = (*_WRITES, "get", "list", "watch")
_FAULTS = {
    "409": (Status(409), _WRITES, 0.03),
    "410": (Status(410), ("watch",), 0.1),
    "429": (Status(429, retry_after=1), _ALL, 0.02),
    "500": (Status(500), _ALL, 0.02),
    "delay": (Delay(0.5), _ALL, 0.05),
    "lost response": (LoseResponse(), _WRITES, 0.03),
}


class Replica:
    """Serves `ns`, where its Lease is. Given `others` it serves them too, with a Role in each."""

    def __init__(self, ns, proxy, others=(), clock_skew=0):
        self.proxy = proxy
        self.operator = Operator(
            ns.cluster,
            "--leader-election=true",
            "--leader-election-lock-name=chaos",
            f"--leader-election-lock-namespace={ns.name}",
            f"--leader-election-lease-duration={LEASE_SECONDS}s",
            "--leader-election-renew-deadline=3s",
            "--leader-election-retry-period=500ms",
            namespaces=(ns.name, *others),
            roles=bool(others),
            proxy=proxy,
            clock_skew=clock_skew,
        ).start()

    def leads(self):
        return bool(self.operator.series("stoker_leader"))


def leader_of(replicas):
    return until(lambda: next((r for r in replicas if r.leads()), None), interval=0.25)


class Storm:
    def __init__(self, ns, replicas, seed):
        self.ns, self.replicas, self.seed = ns, replicas, seed
        self.done = Counter()
        """How often each fault and disaster has struck."""
        self._late = []

    def rage(self, rounds):
        """Steady faults, and each disaster once a round in a seeded order."""
        chance = random.Random(f"{self.seed}/storm")
        rules = defaultdict(list)
        for number, replica in enumerate(self.replicas):
            for name, (fault, verbs, share) in _FAULTS.items():
                strikes = _sometimes(random.Random(f"{self.seed}/{number}/{name}"), verbs, share)
                rules[name].append(replica.proxy.inject(fault, strikes))
        disasters = {
            "leader killed": self._kill,
            "leader frozen": self._freeze,
            "API server restarted": self._restart_api_server,
        }
        for _ in range(rounds):
            for name in chance.sample(list(disasters), len(disasters)):
                for expired in (False, True):
                    time.sleep(chance.uniform(0.5, 2))
                    self._cut_watches(expired)
                disasters[name]()
                self.done[name] += 1
        for replica in self.replicas:
            replica.proxy.clear()
        self.done.update({name: sum(rule.hits for rule in rules[name]) for name in rules})

    def late_creates(self):
        """The submissions whose driver a leader created after it had lost its Lease, frozen."""
        return Counter(
            json.loads(request.body)["metadata"]["labels"][labels.SUBMISSION_ID]
            for request in self._late
            if (request.verb, request.resource, request.status) == ("create", "pods", 201)
        )

    def _cut_watches(self, expired):
        for replica in self.replicas:
            replica.proxy.cut_watches(expired=expired)
        self.done["watches expired" if expired else "watches cut"] += 1

    def _kill(self):
        leader_of(self.replicas).operator.restart()

    def _freeze(self):
        """Its writes in flight land only after another has led for a while: the worst case."""
        leader = leader_of(self.replicas)
        (standby,) = (replica for replica in self.replicas if replica is not leader)

        def in_flight(request):
            if held := request.verb in _WRITES and request.resource != "leases":
                self._late.append(request)
            return held

        hold = leader.proxy.inject(Hold(), in_flight)
        time.sleep(1)
        leader.operator.process.signal(signal.SIGSTOP)
        until(standby.leads, interval=0.25)
        time.sleep(4)
        hold.remove()
        # Once awake it would hang up, and a write could land with no record of its answer.
        until(lambda: all(request.handled for request in self._late))
        leader.operator.process.signal(signal.SIGCONT)

    def _restart_api_server(self):
        self.ns.cluster.stop_api_server()
        self.ns.cluster.start_api_server()


def _sometimes(chance, verbs, share):
    return lambda request: request.verb in verbs and chance.random() < share
