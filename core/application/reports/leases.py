"""Tells from Stoker's Leases why no operator has taken a step that is due."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import json

from stoker.core.api.reports import Diagnosis
from stoker.core.application.status.status_repair import CLOCK_SLACK
from stoker.core.kube.decoding import Time, decode
from stoker.core.kube.leases import NAMESPACES, Lease
from stoker.core.kube.times import seconds_between

NOT_TAKEN = "NotTakenYet"
_CHECK = (
    "Check that Stoker is running and holds its Lease, and that --namespaces or "
    "--namespace-selector includes this namespace."
)
_BEHIND = (
    "It may be behind (stoker_queue_depth), or unable to serve this namespace, as when its rights "
    "here were revoked (stoker_unserved). Its log says which."
)


def why_not_taken(namespace: str, leases: Sequence[Lease], now: datetime) -> Diagnosis:
    """`leases` are Stoker's. There are none if it elects no leader, or if they may not be read."""
    serving = [each for each in leases if _includes(each, namespace)]
    if leases and not serving:
        return Diagnosis("NoOperator", f"no Stoker Lease lists namespace {namespace}", _CHECK)
    if lapsed := lapsed_lease(namespace, leases, now):
        return lapsed
    if serving:
        return Diagnosis(NOT_TAKEN, "a step is due, and the operator holds its Lease", _BEHIND)
    evidence = "a step is due, and no Lease that you can read says if an operator runs"
    return Diagnosis(NOT_TAKEN, evidence, f"The operator may be busy. If this lasts: {_CHECK}")


def lapsed_lease(namespace: str, leases: Sequence[Lease], now: datetime) -> Diagnosis | None:
    """None unless this namespace's operator has a Lease, and nobody holds it."""
    serving = [each for each in leases if _includes(each, namespace)]
    if not serving or any(_is_held(each, now) for each in serving):
        return None
    name = "{namespace}/{name}".format_map(serving[0].metadata)
    return Diagnosis("NoOperator", f"nobody is renewing the Lease {name}", _CHECK)


def _includes(lease: Lease, namespace: str) -> bool:
    listed = lease.metadata.get("annotations", {}).get(NAMESPACES)
    return not listed or namespace in listed.split(",")


def _is_held(lease: Lease, now: datetime) -> bool:
    claim = lease.spec
    renewed = decode(json.encode(claim.renewed), Time).value_or(now)
    return bool(claim.holder) and seconds_between(renewed, now) < claim.duration + CLOCK_SLACK
