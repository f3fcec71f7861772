"""ResourceQuotas and LimitRanges, and what a quota takes from an object that is charged to it.

Amounts are in thousandths, as in `pod_size.py`: one pod counts as 1000 of `pods`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct
from returns.result import Result

from stoker.core.kube.decoding import Document, decode
from stoker.core.kube.frozen import EMPTY, freeze
from stoker.core.kube.objects import Meta
from stoker.core.kube.pod_size import Quantities, amounts_of
from stoker.core.kube.problems import Invalid

ONE = 1000
PRIORITY_CLASS = "PriorityClass"


class Charge(Struct, frozen=True, gc=False, cache_hash=True):
    """What one object costs under each name that a quota may use, and the scopes that it is in."""

    amounts: tuple[tuple[str, int], ...]
    scopes: tuple[tuple[str, str], ...] = ()
    """Pairs of a scope and its value, which only PriorityClass has. Only pods have scopes."""

    def __post_init__(self) -> None:
        freeze(self, "amounts", "scopes")


class Scope(Struct, frozen=True, rename="camel"):
    """One expression of a quota's `scopeSelector`."""

    scope_name: str
    operator: str = "Exists"
    values: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        freeze(self, "values")


class QuotaSpec(Struct, frozen=True):
    hard: Mapping[str, int] = EMPTY
    scopes: tuple[Scope, ...] = ()

    def __post_init__(self) -> None:
        freeze(self, "hard", "scopes")


class Quota(Struct, frozen=True, kw_only=True):
    """A ResourceQuota, or another limit that is counted like one."""

    meta: Meta
    spec: QuotaSpec
    enforced: Mapping[str, int] = EMPTY
    """`status.hard`, which the API server enforces, and which follows the spec a moment later."""
    used: Mapping[str, int] = EMPTY
    kind: str = "ResourceQuota"

    def __post_init__(self) -> None:
        freeze(self, "enforced", "used")


class QuotaResource(NamedTuple):
    """One line of a quota, such as `requests.cpu` of the ResourceQuota `compute`."""

    kind: str
    quota: str
    resource: str


class ContainerDefaults(Struct, frozen=True):
    requests: Quantities = ()
    limits: Quantities = ()
    least_memory: int = 0
    """The highest `min` of memory, for a container or a pod."""

    def __post_init__(self) -> None:
        freeze(self, "requests", "limits")


class LimitRange(Struct, frozen=True):
    """The requests and limits that the API server gives to a container that has none."""

    meta: Meta
    spec: ContainerDefaults


_Written = Mapping[str, str | float]


class _Selector(Struct, frozen=True, rename="camel"):
    match_expressions: tuple[Scope, ...] = ()


class _QuotaPart(Struct, frozen=True, rename="camel"):
    hard: _Written = EMPTY
    used: _Written = EMPTY
    scopes: tuple[str, ...] = ()
    scope_selector: _Selector = _Selector()


class _Quota(Struct):
    metadata: Meta
    spec: _QuotaPart = _QuotaPart()
    status: _QuotaPart = _QuotaPart()


class _Item(Struct, rename="camel"):
    type: str = ""
    default: _Written = {}
    default_request: _Written = {}
    min: _Written = {}


class _Items(Struct, frozen=True):
    limits: tuple[_Item, ...] | None = None


class _LimitRange(Struct):
    metadata: Meta
    spec: _Items = _Items()


def decode_quota(document: Document) -> Result[Quota, Invalid]:
    return decode(document, _Quota).map(_quota)


def _quota(wire: _Quota) -> Quota:
    scopes = (*map(Scope, wire.spec.scopes), *wire.spec.scope_selector.match_expressions)
    return Quota(
        meta=wire.metadata,
        spec=QuotaSpec(_amounts(wire.spec.hard), scopes),
        enforced=_amounts(wire.status.hard),
        used=_amounts(wire.status.used),
    )


def _amounts(written: _Written) -> dict[str, int]:
    return amounts_of(tuple(written.items()))


def decode_limit_range(document: Document) -> Result[LimitRange, Invalid]:
    return decode(document, _LimitRange).map(_limit_range)


def _limit_range(wire: _LimitRange) -> LimitRange:
    items = [each for each in wire.spec.limits or () if each.type == "Container"]
    requests = tuple(pair for each in items for pair in each.default_request.items())
    limits = tuple(pair for each in items for pair in each.default.items())
    least = max([0, *(_amounts(each.min).get("memory", 0) for each in wire.spec.limits or ())])
    return LimitRange(wire.metadata, ContainerDefaults(requests, limits, least))


def resource_of(quota: Quota, name: str) -> QuotaResource:
    return QuotaResource(quota.kind, quota.meta.name, name)


def charged(quotas: Iterable[Quota], *charges: Charge) -> Counter[QuotaResource]:
    """What these objects take from each of these quotas."""
    total: Counter[QuotaResource] = Counter()
    for quota in quotas:
        for charge in charges:
            for name, amount in charge.amounts if applies(quota, charge) else ():
                if amount > 0 and name in quota.spec.hard:
                    total[resource_of(quota, name)] += amount
    return total


def applies(quota: Quota, charge: Charge) -> bool:
    """Whether the object is in all of the quota's scopes."""
    return all(_is_in(scope, charge) for scope in quota.spec.scopes)


def _is_in(scope: Scope, charge: Charge) -> bool:
    value = dict(charge.scopes).get(scope.scope_name)
    if scope.scope_name != PRIORITY_CLASS or not charge.scopes:
        return value is not None
    found = value in scope.values if scope.values else value is not None
    return found is (scope.operator in ("In", "Exists"))
