"""A loopback proxy in front of the API server, which records requests and injects faults."""

import asyncio
import json
import re
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from email.utils import format_datetime, parsedate_to_datetime

import aiohttp
from aiohttp import web
from yarl import URL

from stoker.app.sandbox.certificates import server_context
from stoker.app.sandbox.processes import free_port

_PATH = re.compile(
    r"/(?:api|apis/[^/]+)/[^/]+(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(/[^/]+)?"
)
_VERBS = {"POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
_REASONS = {
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    409: "Conflict",
    410: "Expired",
    429: "TooManyRequests",
}


@dataclass
class Request:
    verb: str
    """get, list, watch, create, update, patch or delete"""
    resource: str
    """Such as "pods" or "sparkapplications/status"."""
    namespace: str
    name: str
    path: str
    query: dict
    body: bytes
    status: int | None = None
    """What the API server answered, if it was asked."""
    handled: bool = False


@dataclass
class Status:
    """Answer with this code instead of passing the request on."""

    code: int
    retry_after: int | None = None


@dataclass
class Delay:
    seconds: float


class Hold:
    """Keep requests, and events of open watches, waiting until the rule is removed."""


class LoseResponse:
    """Pass the request on, then close the connection without answering."""


class Withhold:
    """Drop the events of watches, open ones too, which stay connected."""


@dataclass
class Rule:
    fault: object
    when: Callable[[Request], bool]
    times: float
    hits: int = 0
    removed: bool = False

    def remove(self):
        self.removed = True


class Proxy:
    """`with Proxy(cluster) as proxy:` serves at `proxy.url`, with the cluster's own certificate."""

    def __init__(self, cluster):
        self._cluster, self._port = cluster, free_port()
        self.url = f"https://127.0.0.1:{self._port}"
        self.requests = []
        self.date_skew = 0
        """Seconds added to the `Date` of each response, as if the API server's clock were ahead."""
        self._rules, self._watches = [], {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._call(self._start())
        return self

    def __exit__(self, *exception):
        self.clear()
        self._call(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def inject(self, fault, when=None, *, times=float("inf"), **fields):
        """Apply a fault to requests that have these `Request` fields and satisfy `when`."""

        def matches(request):
            same = all(getattr(request, key) == value for key, value in fields.items())
            return same and (when is None or when(request))

        self._rules.append(Rule(fault, matches, times))
        return self._rules[-1]

    def clear(self):
        for rule in self._rules:
            rule.remove()
        self._rules = []

    def cut_watches(self, resource=None, expired=False):
        """Break the open watches, or with `expired` end them with a 410 event."""

        async def cut():
            for response, (request, incoming) in list(self._watches.items()):
                if resource in (None, request.resource) and incoming.transport:
                    if expired:
                        event = {"type": "ERROR", "object": _status(410)}
                        with suppress(ConnectionError):
                            await response.write(json.dumps(event).encode() + b"\n")
                    incoming.transport.close()

        self._call(cut())

    def feed(self, resource, lines):
        """Add events of the caller's making to a watch, waiting for one to be open."""

        async def write():
            while True:
                for response, (request, _) in list(self._watches.items()):
                    if request.resource == resource:
                        with suppress(ConnectionError, RuntimeError):
                            return await response.write(lines)
                await asyncio.sleep(0.01)

        self._call(asyncio.wait_for(write(), 60))

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _start(self):
        trust = ssl.create_default_context(cafile=self._cluster.api.authority)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=trust, limit=0), timeout=aiohttp.ClientTimeout()
        )
        app = web.Application(client_max_size=2**24)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        tls = server_context(self._cluster.folder)
        await web.TCPSite(self._runner, "127.0.0.1", self._port, ssl_context=tls).start()

    async def _stop(self):
        await self._runner.cleanup()
        await self._session.close()

    def _take(self, request, fault_type):
        for rule in self._rules:
            live = not rule.removed and rule.hits < rule.times
            if live and isinstance(rule.fault, fault_type) and rule.when(request):
                rule.hits += 1
                return rule
        return None

    async def _wait_if_held(self, request):
        rule = self._take(request, Hold)
        while rule and not rule.removed:  # noqa: ASYNC110 - another thread removes it
            await asyncio.sleep(0.02)

    async def _handle(self, incoming):
        request = _parse(incoming, await incoming.read())
        self.requests.append(request)
        try:
            return await self._answer(request, incoming)
        finally:
            request.handled = True

    async def _answer(self, request, incoming):
        await self._wait_if_held(request)
        if rule := self._take(request, Delay):
            await asyncio.sleep(rule.fault.seconds)
        if rule := self._take(request, Status):
            code, wait = rule.fault.code, rule.fault.retry_after
            headers = {} if wait is None else {"Retry-After": str(wait)}
            return web.json_response(_status(code), status=code, headers=headers)
        with suppress(aiohttp.ClientError, ConnectionError):
            if (response := await self._forward(request, incoming)) is not None:
                return response
        if incoming.transport:
            incoming.transport.abort()
        return web.Response()

    async def _forward(self, request, incoming):
        url = URL(self._cluster.url + incoming.raw_path, encoded=True)
        headers = _pick(incoming.headers, "Authorization", "Content-Type", "Accept", "User-Agent")
        async with self._session.request(
            incoming.method, url, data=request.body or None, headers=headers
        ) as answer:
            request.status = answer.status
            headers = _pick(answer.headers, "Content-Type", "Retry-After", "Warning", "Date")
            date = parsedate_to_datetime(headers["Date"]) + timedelta(seconds=self.date_skew)
            headers["Date"] = format_datetime(date, usegmt=True)
            if self._take(request, LoseResponse):
                return None
            if request.verb != "watch" or not answer.ok:
                return web.Response(status=answer.status, body=await answer.read(), headers=headers)
            response = web.StreamResponse(headers=headers)
            await response.prepare(incoming)
            self._watches[response] = request, incoming
            try:
                await self._relay(request, answer, response)
            finally:
                del self._watches[response]
            return response

    async def _relay(self, request, answer, response):
        unfinished = b""
        async for chunk in answer.content.iter_any():
            *events, unfinished = (unfinished + chunk).split(b"\n")
            for event in events:
                await self._wait_if_held(request)
                if not self._take(request, Withhold):
                    await response.write(event + b"\n")


def _parse(incoming, body):
    match = _PATH.fullmatch(incoming.path)
    namespace, resource, name, subresource = match.groups("") if match else ("",) * 4
    watch = incoming.query.get("watch", "").lower() in ("1", "true")
    read = "watch" if watch else "list" if resource and not name else "get"
    verb = _VERBS.get(incoming.method, read)
    query = dict(incoming.query)
    return Request(verb, resource + subresource, namespace, name, incoming.path, query, body)


def _pick(headers, *names):
    return {name: headers[name] for name in names if name in headers}


def _status(code):
    return {
        "apiVersion": "v1",
        "kind": "Status",
        "status": "Failure",
        "code": code,
        "reason": _REASONS.get(code, "InternalError"),
        "message": "injected by the test's proxy",
    }
