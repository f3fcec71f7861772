"""Fetches from a driver's REST API, within the core's limits on time and size."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
import anyio

from stoker.core.api.sampled import NoAnswer, Target
from stoker.core.application.sampling.requests import CONNECT_TIMEOUT, MOST_IN_FLIGHT, TIMEOUT, Get

_KEEP_ALIVE = 2
"""Seconds. The calls of one sample share a connection, and none stays open between samples."""


class SparkDrivers:
    """It sends no credentials, uses no proxy and follows no redirect."""

    def __init__(self) -> None:
        self._session: aiohttp.ClientSession
        self._read: dict[anyio.CancelScope, int] = {}
        """The bytes so far of each reply that is being read."""
        self._in_flight = 0

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=TIMEOUT, sock_connect=CONNECT_TIMEOUT),
            # A small compressed reply could unpack to any size.
            headers={"Accept-Encoding": "identity"},
            auto_decompress=False,
        ) as self._session:
            yield

    async def get(self, target: Target, get: Get) -> bytes | NoAnswer:
        host = f"[{target.ip}]" if ":" in target.ip else target.ip
        url = f"http://{host}:{target.port}{get.path}"
        try:
            async with self._session.get(url, allow_redirects=False) as response:
                if response.status != 200:
                    return NoAnswer.NOT_OK
                return await self._body(response, get.most_bytes)
        except aiohttp.ConnectionTimeoutError:
            return NoAnswer.UNREACHABLE
        except TimeoutError:
            return NoAnswer.TIMED_OUT
        except aiohttp.ClientConnectorError as error:
            is_refused = isinstance(error.os_error, ConnectionRefusedError)
            return NoAnswer.REFUSED if is_refused else NoAnswer.UNREACHABLE
        except (aiohttp.ClientError, OSError):
            return NoAnswer.UNREADABLE

    async def _body(self, response: aiohttp.ClientResponse, most: int) -> bytes | NoAnswer:
        chunks: list[bytes] = []
        with anyio.CancelScope() as scope:
            self._read[scope] = 0
            try:
                async for chunk in response.content.iter_any():
                    if scope not in self._read or self._read[scope] + len(chunk) > most:
                        return NoAnswer.TOO_LARGE
                    chunks.append(chunk)
                    self._count(scope, len(chunk))
                return b"".join(chunks)
            finally:
                self._in_flight -= self._read.pop(scope, 0)
        return NoAnswer.TOO_LARGE

    def _count(self, scope: anyio.CancelScope, size: int) -> None:
        self._read[scope] += size
        self._in_flight += size
        if self._in_flight > MOST_IN_FLIGHT:
            largest = max(self._read, key=self._read.__getitem__)
            self._in_flight -= self._read.pop(largest)
            largest.cancel()
