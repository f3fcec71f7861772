"""Checks at start-up, each of which fails with one message that names the cure."""

import random
from collections.abc import Sequence
from typing import Any

import anyio
import structlog
from msgspec import Struct

from stoker.adapters.kubernetes.client import Api
from stoker.app.runtime.controller import Controller
from stoker.app.runtime.namespaces import watched_namespaces
from stoker.app.settings import Settings
from stoker.core.api.installation import meddling_webhooks, prunes_status
from stoker.core.api.rights import Right, rights_for
from stoker.core.effects.backoff import backoff
from stoker.core.effects.http import Response, path_of
from stoker.core.effects.replies import UPDATE_CRDS
from stoker.core.kube import labels
from stoker.core.kube.decoding import decode
from stoker.core.kube.kinds import LEASE, NAMESPACE, Json, Kind

_REVIEW = Kind("authorization.k8s.io/v1", "SelfSubjectAccessReview", "selfsubjectaccessreviews")
_WEBHOOKS = Kind(
    "admissionregistration.k8s.io/v1",
    "MutatingWebhookConfiguration",
    "mutatingwebhookconfigurations",
)
_ATTEMPTS = 6

log = structlog.get_logger()


class CannotStart(Exception):
    """The operator cannot work here. The message says why, for a person."""


class _Named(Struct):
    name: str


class _Served(Struct):
    resources: list[_Named] = []


class _Verdict(Struct):
    allowed: bool = False


class _Review(Struct):
    status: _Verdict


async def servable(
    api: Api, settings: Settings, controllers: Sequence[Controller[Any]]
) -> list[Controller[Any]]:
    """The kinds that this cluster lets the operator serve. Raises CannotStart without the first."""
    checks = _Checks(api, settings)
    required, *optional = controllers
    if obstacle := await checks.obstacle(required) or await checks.own_rights():
        raise CannotStart(obstacle)
    kinds = [required]
    for each in optional:
        if obstacle := await checks.obstacle(each):
            log.warning("a kind will not be served", kind=each.kind.kind, reason=obstacle)
        else:
            kinds.append(each)
    for name in meddling_webhooks((await api.request("GET", path_of(_WEBHOOKS))).body):
        log.warning(
            "Kubeflow's webhook will add every volume to Stoker's pods a second time",
            configuration=name,
            cure=f"add {{key: {labels.RENDERED}, operator: DoesNotExist}} to its objectSelector",
        )
    return kinds


class _Checks:
    def __init__(self, api: Api, settings: Settings) -> None:
        self._api, self._settings = api, settings
        self._allowed: dict[tuple[Right, str, str], bool] = {}

    async def obstacle(self, controller: Controller[Any]) -> str:
        kind = controller.kind
        discovery = await self._call("GET", f"/apis/{kind.api_version}")
        served = decode(discovery.body, _Served).value_or(_Served()).resources
        if kind.plural not in (each.name for each in served):
            return f"the {kind.kind} CRD is not installed. Run: stoker crds | kubectl apply -f -"
        if await self._is_pruned(kind):
            return f"the installed {kind.kind} CRD would prune Stoker's status. Run: {UPDATE_CRDS}"
        for namespace in watched_namespaces(
            self._settings.namespaces, self._settings.namespace_selector
        ):
            if lack := await self._lack(rights_for(kind, controller.observes), namespace):
                return lack
        return ""

    async def own_rights(self) -> str:
        settings = self._settings
        following = [Right("list", NAMESPACE), Right("watch", NAMESPACE)]
        if settings.namespace_selector and (lack := await self._lack(following, "")):
            return lack
        if settings.namespace_selector:
            query = {"labelSelector": settings.namespace_selector, "limit": "1"}
            tried = await self._api.request("GET", path_of(NAMESPACE), query=query)
            if tried.code == 400:
                return f"--namespace-selector: {tried.message}. An example is team in (a,b)."
        electing = [Right(verb, LEASE) for verb in ("get", "create", "update")]
        lock = settings.leader_election_lock_namespace, settings.leader_election_lock_name
        return await self._lack(electing, *lock) if settings.leader_election else ""

    async def _is_pruned(self, kind: Kind) -> bool:
        # The published schema follows a CRD that was just replaced by a moment.
        for pause in (0, 0.5, 1):
            await anyio.sleep(pause)
            schemas = await self._api.request("GET", f"/openapi/v3/apis/{kind.api_version}")
            if not prunes_status(schemas.body, kind):
                return False
        return True

    async def _lack(self, rights: list[Right], namespace: str, name: str = "") -> str:
        lacking = [str(each) for each in rights if not await self._may(each, namespace, name)]
        where = f"in namespace {namespace}" if namespace else "in all namespaces"
        cure = "Grant the rules in Stoker's Helm chart" + (
            "" if namespace else ", or pass --namespaces"
        )
        return f"no permission to {', '.join(lacking)} {where}. {cure}." if lacking else ""

    async def _may(self, right: Right, namespace: str, name: str) -> bool:
        if (right, namespace, name) not in self._allowed:
            attributes = {
                "verb": right.verb,
                "group": right.kind.api_version.rpartition("/")[0],
                "resource": right.kind.plural,
                "subresource": right.subresource,
                "namespace": namespace,
                "name": name,
            }
            body = {"spec": {"resourceAttributes": attributes}}
            review = decode((await self._call("POST", path_of(_REVIEW), body)).body, _Review)
            # If the server will not say, the calls themselves will.
            verdict = review.map(lambda each: each.status.allowed).value_or(True)
            self._allowed[right, namespace, name] = verdict
        return self._allowed[right, namespace, name]

    async def _call(self, method: str, path: str, body: Json | None = None) -> Response:
        for attempt in range(1, _ATTEMPTS + 1):
            response = await self._api.request(method, path, body=body, timeout=5)
            if response.code == 401:
                raise CannotStart(
                    f"{self._api.server} does not accept these credentials. Sign in again, or "
                    "check them with `kubectl auth whoami`."
                )
            if response.ok or response.code in (403, 404):
                return response
            await anyio.sleep(backoff(attempt, 0.05, 1, random.random()))
        raise CannotStart(
            f"cannot reach the cluster at {self._api.server}: {response.message}. Check it with "
            "`kubectl cluster-info`, or start a local one with `stoker sandbox`."
        )
