"""Plays one seed's stories three times: in calm, in a storm, and beside troubled tenants."""

import shutil
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass

from stoker.app.sandbox.cluster import Cluster
from stoker.core.api.crds import crds
from stoker.core.kube.kinds import APPLICATION, CONFIG_MAP, INGRESS, POD, SERVICE
from tests.support.namespace import Namespace, name_of
from tests.support.proxy import Proxy
from tools.chaos import judge
from tools.chaos.players import Players
from tools.chaos.siege import Siege
from tools.chaos.stories import stories
from tools.chaos.storm import Replica, Storm
from tools.chaos.witness import GAPLESS, witness

PATIENCE = 90
"""Seconds with no fault and no progress, after which what is left is stuck or leaked."""
_ROUND_SECONDS = 25
_SIEGE_SECONDS = 35


@dataclass
class Outcome:
    findings: dict[str, list[str]]
    verdicts: dict[str, tuple]
    late: list
    faults: Counter
    requests: int
    seconds_to_rest: float
    siege: Siege | None = None


def trial(seed, count, rounds, logs):
    """The three outcomes. The operators' logs are copied to `logs`."""
    told = stories(seed, count)
    with Cluster(crds(), api_server_flags=[GAPLESS]) as cluster:
        try:
            calm = _play(Namespace(cluster, "calm"), told, seed, rounds=0)
            stormy = _play(Namespace(cluster, "storm"), told, seed, rounds)
            besieged = _besiege(cluster, told)
        finally:
            logs.mkdir(parents=True, exist_ok=True)
            for log in cluster.folder.glob("operator-*.log"):
                shutil.copy(log, logs)
    for each in (stormy, besieged):
        each.findings["different verdicts"] = judge.differences(told, calm.verdicts, each.verdicts)
    return calm, stormy, besieged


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
        crashes = _crashes(replicas)
    duplicates, late = judge.duplicates(told, drivers, storm.late_creates())
    findings = {
        "stuck": stuck,
        "duplicate drivers": duplicates,
        "late drivers that lasted": [driver.name for driver in late if driver.gone is None],
        "leaked objects": leaks,
        "operator crashes": crashes,
    }
    verdicts = judge.verdicts(told, applications, drivers)
    requests = len(first.requests) + len(second.requests)
    return Outcome(findings, verdicts, late, storm.done, requests, seconds_to_rest)


def _besiege(cluster, told):
    """Two healthy tenants share the stories, and must end them while every fault lasts."""
    healthy = {Namespace(cluster, f"healthy-{half}"): told[half::2] for half in (0, 1)}
    drivers = {ns: witness(cluster.api, ns.name) for ns in healthy}
    siege, (home, neighbour) = Siege(cluster), healthy
    others = [neighbour.name, *(tenant.namespace for tenant in siege.tenants)]
    findings, verdicts = {"stuck": [], "duplicate drivers": [], "leaked objects": []}, {}
    with Proxy(cluster) as first, Proxy(cluster) as second, ExitStack() as playing:
        replicas = [Replica(home, first, others), Replica(home, second, others)]
        players = {}
        for ns, share in healthy.items():
            players[ns] = Players(ns, drivers[ns], share, max(len(told) / 2, _SIEGE_SECONDS))
            playing.callback(players[ns].stop)
        for tenant in siege.tenants:
            playing.push(tenant.undo)
        siege.begin(replicas)
        siege.fail_over("stopped")
        for ns, share in healthy.items():
            applications, stuck, leaks = _settle(ns, share, players[ns])
            findings["stuck"] += stuck
            findings["duplicate drivers"] += judge.duplicates(share, drivers[ns], ())[0]
            findings["leaked objects"] += leaks
            verdicts |= judge.verdicts(share, applications, drivers[ns])
        siege.end()
        findings |= siege.findings() | {"operator crashes": _crashes(replicas)}
    requests = len(first.requests) + len(second.requests)
    to_rest = max(siege.recovered_after.values(), default=0)
    return Outcome(findings, verdicts, [], siege.done, requests, to_rest, siege)


def _crashes(replicas):
    """The end of the log of each operator that has exited, and each bug logged. It kills them."""
    exits = [r.operator.output()[-500:] for r in replicas if not r.operator.running()]
    errors = [str(line) for r in replicas for line in r.operator.logs() if "exception" in line]
    for replica in replicas:
        replica.operator.kill()
    return exits + errors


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
