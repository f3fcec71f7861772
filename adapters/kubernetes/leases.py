"""One Lease, read and written as client-go does, so that other operators can share it."""

from datetime import UTC, datetime

import structlog
from msgspec import Struct, field, json, to_builtins

from stoker.adapters.kubernetes.client import Api, Response
from stoker.core.effects.http import path_of
from stoker.core.kube.decoding import decode
from stoker.core.kube.kinds import Json, Kind

LEASE = Kind("coordination.k8s.io/v1", "Lease", "leases")

log = structlog.get_logger()


class Claim(Struct, frozen=True, kw_only=True):
    """A Lease's spec. Times stay text: no replica compares its clock with another's."""

    holder: str = field(default="", name="holderIdentity")
    duration: int = field(default=0, name="leaseDurationSeconds")
    acquired: str | None = field(default=None, name="acquireTime")
    renewed: str | None = field(default=None, name="renewTime")
    transitions: int = field(default=0, name="leaseTransitions")


class Lease(Struct, frozen=True):
    """A Lease as it was read. One that does not exist yet has no metadata."""

    metadata: Json = {}
    spec: Claim = Claim()


def spell_microseconds(moment: datetime) -> str:
    """The moment as a Lease stores it."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class KubernetesLeases:
    """The lock of one election. None stands for a call that failed or lost a race."""

    def __init__(self, api: Api, namespace: str, name: str, timeout: float) -> None:
        self._api = api
        self._namespace = namespace
        self._name = name
        self._timeout = timeout

    async def read(self) -> Lease | None:
        """The Lease as it is now."""
        path = path_of(LEASE, self._namespace, self._name)
        response = await self._api.request("GET", path, timeout=self._timeout)
        return Lease() if response.code == 404 else self._lease_in(response)

    async def write(self, old: Lease, claim: Claim) -> Lease | None:
        """Store the claim, unless the Lease has changed since `old`."""
        body = {"metadata": old.metadata or {"name": self._name}, "spec": to_builtins(claim)}
        response = await self._api.request(
            "PUT" if old.metadata else "POST",
            path_of(LEASE, self._namespace, self._name if old.metadata else ""),
            body=json.encode(body),
            timeout=self._timeout,
        )
        return None if response.code == 409 else self._lease_in(response)

    def _lease_in(self, response: Response) -> Lease | None:
        lease = decode(response.body, Lease).value_or(None) if response.ok else None
        if lease is None:
            log.warning("cannot use the lease", code=response.code, error=response.message)
        return lease
