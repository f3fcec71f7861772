"""The client, against a server on loopback."""

import ssl

import anyio
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from stoker.adapters.kubernetes.client import ApiError, connect_with
from stoker.adapters.kubernetes.credentials import Credentials


def reported(calls, status):
    """What `on_response` hears of these calls, and the client's port for each request."""
    heard, ports = [], []

    async def answer(request):
        ports.append(request.transport.get_extra_info("peername")[1])
        return web.Response(status=status)

    async def run():
        site = web.Application()
        site.router.add_route("*", "/", answer)
        async with TestServer(site) as server:

            async def load():
                url, tls = (
                    f"http://127.0.0.1:{server.port}",
                    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                )
                return Credentials(server=url, namespace="team", authorization="", tls=tls)

            async with connect_with(load) as api:
                api.on_response = lambda method, code: heard.append((method, code))
                await calls(api)

    anyio.run(run)
    return heard, ports


@pytest.mark.parametrize("status", [401, 502, 503])
def test_a_pods_answer_through_the_proxy_is_not_the_api_servers(status):
    async def calls(api):
        async with api.proxied("/", 10) as opened:
            assert opened.status == status
        with pytest.raises(ApiError):
            async with api.stream("/"):
                pass

    assert reported(calls, status)[0] == [("WATCH", status)]


@pytest.mark.parametrize("status", [200, 204, 404])
def test_calls_in_turn_share_one_connection(status):
    async def calls(api):
        for _ in range(3):
            await api.request("POST", "/", body={})

    heard, ports = reported(calls, status)
    assert (heard, len(set(ports))) == ([("POST", status)] * 3, 1)
