"""Why a step that is due has not been taken. Only a Lease can show that no operator is there."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import json

from stoker.core.application.status_repair import CLOCK_SLACK
from stoker.core.kube.decoding import Time, decode
from stoker.core.kube.leases import NAMESPACES, Lease
from stoker.core.kube.times import seconds_between
from stoker.core.reports.diagnosis import Diagnosis

_CHECK = (
    "Check that Stoker is running and holds its Lease, and that --namespaces or "
    "--namespace-selector includes this namespace."
)


def why_not_taken(namespace: str, leases: Sequence[Lease], now: datetime) -> Diagnosis:
    """`leases` are Stoker's. There are none if it elects no leader, or if they may not be read."""
    serving = [each for each in leases if _includes(each, namespace)]
    if leases and not serving:
        return Diagnosis("NoOperator", f"no Stoker Lease lists namespace {namespace}", _CHECK)
    if serving and not any(_is_held(each, now) for each in serving):
        name = "{namespace}/{name}".format_map(serving[0].metadata)
        return Diagnosis("NoOperator", f"nobody is renewing the Lease {name}", _CHECK)
    if serving:
        cure = "It may be behind: see stoker_queue_depth and stoker_unserved, or its log."
        return Diagnosis("NotTakenYet", "a step is due, and the operator holds its Lease", cure)
    evidence = "a step is due, and no Lease that you can read says if an operator runs"
    return Diagnosis("NotTakenYet", evidence, f"The operator may be busy. If this lasts: {_CHECK}")


def _includes(lease: Lease, namespace: str) -> bool:
    listed = lease.metadata.get("annotations", {}).get(NAMESPACES)
    return not listed or namespace in listed.split(",")


def _is_held(lease: Lease, now: datetime) -> bool:
    claim = lease.spec
    renewed = decode(json.encode(claim.renewed), Time).value_or(now)
    return bool(claim.holder) and seconds_between(renewed, now) < claim.duration + CLOCK_SLACK
