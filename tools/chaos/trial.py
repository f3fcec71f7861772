"""Plays one seed's stories twice on a cluster of their own: in calm, then in a storm."""

import shutil
import time
from collections import Counter
from dataclasses import dataclass

from stoker.app.sandbox.cluster import Cluster
from stoker.core.api.crds import crds
from stoker.core.kube.kinds import APPLICATION, CONFIG_MAP, INGRESS, POD, SERVICE
from tests.support.namespace import Namespace, name_of
from tests.support.proxy import Proxy
from tools.chaos import judge
from tools.chaos.players import Players
from tools.chaos.stories import stories
from tools.chaos.storm import Replica, Storm
from tools.chaos.witness import GAPLESS, witness

PATIENCE = 90
"""Seconds with no fault and no progress, after which what is left is stuck or leaked."""
_ROUND_SECONDS = 25


@dataclass
class Outcome:
    findings: dict[str, list[str]]
    verdicts: dict[str, tuple]
    late: list
    faults: Counter
    requests: int
    seconds_to_rest: float


def trial(seed, count, rounds, logs):
    """The calm outcome and the stormy one. The operators' logs are copied to `logs`."""
    told = stories(seed, count)
    with Cluster(crds(), api_server_flags=[GAPLESS]) as cluster:
        try:
            calm = _play(Namespace(cluster, "calm"), told, seed, rounds=0)
            stormy = _play(Namespace(cluster, "storm"), told, seed, rounds)
        finally:
            logs.mkdir(parents=True, exist_ok=True)
            for log in cluster.folder.glob("operator-*.log"):
                shutil.copy(log, logs)
    stormy.findings["different verdicts"] = judge.differences(told, calm.verdicts, stormy.verdicts)
    return calm, stormy


def _play(ns, told, seed, rounds):
    drivers = witness(ns.api, ns.name)
    with Proxy(ns.cluster) as first, Proxy(ns.cluster) as second:
        replicas = [Replica(ns, first), Replica(ns, second)]
        storm = Storm(ns, replicas, seed)
        players = Players(ns, drivers, told, rounds * _ROUND_SECONDS or len(told) / 3)
        try:
            if rounds:
                storm.rage(rounds)
            calmed = time.monotonic()
            applications, stuck, leaks = _settle(ns, told, players)
            seconds_to_rest = time.monotonic() - calmed
        finally:
            players.stop()
        exits = [r.operator.output()[-500:] for r in replicas if not r.operator.running()]
        errors = [str(line) for r in replicas for line in r.operator.logs() if "exception" in line]
        for replica in replicas:
            replica.operator.kill()
    duplicates, late = judge.duplicates(told, drivers, storm.late_creates())
    findings = {
        "stuck": stuck,
        "duplicate drivers": duplicates,
        "late drivers that lasted": [driver.name for driver in late if driver.gone is None],
        "leaked objects": leaks,
        "operator crashes": exits + errors,
    }
    verdicts = judge.verdicts(told, applications, drivers)
    requests = len(first.requests) + len(second.requests)
    return Outcome(findings, verdicts, late, storm.done, requests, seconds_to_rest)


def _settle(ns, told, players):
    """Wait until two looks in a row find nothing amiss, or patience ends."""
    clean, progress = 0, None
    while True:
        time.sleep(1)
        if progress != (progress := dict(players.at)):
            deadline = time.monotonic() + PATIENCE
        if players.at and time.monotonic() < deadline:
            continue
        applications = {name_of(each): each for each in ns.list(APPLICATION)}
        objects = [o for kind in (POD, SERVICE, CONFIG_MAP, INGRESS) for o in ns.list(kind)]
        stuck = judge.stuck(told, applications, dict(players.at))
        leaks = judge.leaks(applications, objects)
        clean = 0 if stuck or leaks else clean + 1
        if clean == 2 or time.monotonic() > deadline:
            return applications, stuck, leaks
