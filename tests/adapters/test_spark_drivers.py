"""The calls to a driver's REST API, against servers on loopback."""

import asyncio
import gzip
import socket
from contextlib import asynccontextmanager, suppress
from functools import wraps

import pytest

from stoker.adapters import spark_drivers
from stoker.adapters.spark_drivers import SparkDrivers
from stoker.core.api.sampled import NoAnswer, Target
from stoker.core.application.sampling.requests import Endpoint, Get
from tests.support.builders import T0

PATH = "/api/v1/applications"
UNTIL_CLOSED = b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"


def on_asyncio(test):
    @wraps(test)
    def run(*arguments, **named):
        asyncio.run(asyncio.wait_for(test(*arguments, **named), 60))

    return run


def reply(body=b"[]", status=200, **headers):
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} X\r\nContent-Length: {len(body)}\r\n{lines}\r\n".encode() + body


def target_at(ip, port):
    return Target(pod_uid="uid", ip=ip, port=port, started=T0)


@asynccontextmanager
async def driver(respond, ip="127.0.0.1"):
    """Gives its target, and the requests so far. `respond` is bytes, or is given the writer."""
    requests, handlers = [], []

    async def handle(reader, writer):
        handlers.append(asyncio.current_task())
        with suppress(ConnectionError, asyncio.CancelledError):
            requests.append((await reader.readuntil(b"\r\n\r\n")).decode().lower())
            if isinstance(respond, bytes):
                writer.write(respond.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
            else:
                await respond(writer)
        writer.close()

    async with await asyncio.start_server(handle, ip, 0) as server:
        try:
            yield target_at(ip, server.sockets[0].getsockname()[1]), requests
        finally:
            for handler in handlers:
                handler.cancel()


def get(drivers, target, most=1000):
    return drivers.get(target, Get(Endpoint.APPLICATIONS, PATH, most))


async def fetch(target, most=1000):
    drivers = SparkDrivers()
    async with drivers.connected():
        return await get(drivers, target, most)


async def hangs(writer):
    await asyncio.Future()


def never_ends(chunk, pause):
    async def respond(writer):
        writer.write(UNTIL_CLOSED)
        while True:
            writer.write(chunk)
            await writer.drain()
            await asyncio.sleep(pause)

    return respond


def holds_back(size, release):
    """It sends that many bytes, and ends the reply only once it is released."""

    async def respond(writer):
        writer.write(UNTIL_CLOSED + b"x" * size)
        await release.wait()

    return respond


def has_ipv6():
    with suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


@pytest.mark.parametrize(
    "ip",
    [
        "127.0.0.1",
        pytest.param("::1", marks=pytest.mark.skipif(not has_ipv6(), reason="there is no ::1")),
    ],
)
@on_asyncio
async def test_it_gets_the_path_from_the_pods_address(ip):
    async with driver(reply(b"[1]"), ip) as (target, requests):
        assert await fetch(target) == b"[1]"
    assert [each.split("\r\n")[0] for each in requests] == [f"get {PATH} http/1.1"]


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        (reply(b"x" * 1000), b"x" * 1000),
        (reply(b"x" * 1001), NoAnswer.TOO_LARGE),
        (reply(status=401), NoAnswer.NOT_OK),
        (reply(status=500), NoAnswer.NOT_OK),
        (reply(b"[1, 2]")[:-1], NoAnswer.UNREADABLE),
        (reply(Long="x" * 100_000), NoAnswer.UNREADABLE),
        (b"\x15\x03\x03 not HTTP\r\n\r\n", NoAnswer.UNREADABLE),
        (b"", NoAnswer.UNREADABLE),
    ],
    ids=["at-limit", "too-large", "401", "500", "cut-off", "long-header", "not-http", "closed"],
)
@on_asyncio
async def test_only_a_whole_reply_within_the_limit_is_an_answer(response, answer):
    async with driver(response) as (target, _):
        assert await fetch(target) == answer


@on_asyncio
async def test_a_reply_without_end_is_given_up_at_the_limit():
    async with driver(never_ends(b"x" * 10_000, 0)) as (target, _):
        assert await fetch(target, most=1 << 20) is NoAnswer.TOO_LARGE


@pytest.mark.parametrize("respond", [hangs, never_ends(b"x", 0.02)], ids=["hangs", "drips"])
@on_asyncio
async def test_the_time_limit_is_for_the_whole_reply(respond, monkeypatch):
    monkeypatch.setattr(spark_drivers, "TIMEOUT", 0.3)
    async with driver(respond) as (target, _):
        assert await fetch(target) is NoAnswer.TIMED_OUT


@on_asyncio
async def test_past_the_bytes_in_flight_the_largest_reply_is_given_up(monkeypatch):
    monkeypatch.setattr(spark_drivers, "MOST_IN_FLIGHT", 1000)
    drivers, release = SparkDrivers(), asyncio.Event()
    async with (
        drivers.connected(),
        driver(holds_back(700, release)) as (large, _),
        driver(holds_back(400, release)) as (small, _),
        driver(reply(b"x" * 1000)) as (whole, _),
    ):
        other = asyncio.create_task(get(drivers, small))
        assert await get(drivers, large) is NoAnswer.TOO_LARGE
        release.set()
        assert await other == b"x" * 400
        assert await get(drivers, whole) == b"x" * 1000


@on_asyncio
async def test_a_reply_that_failed_or_was_cancelled_is_no_longer_in_flight(monkeypatch):
    monkeypatch.setattr(spark_drivers, "MOST_IN_FLIGHT", 1000)
    drivers = SparkDrivers()
    async with (
        drivers.connected(),
        driver(holds_back(700, asyncio.Event())) as (held, _),
        driver(reply(b"x" * 700)[:-1]) as (cut_off, _),
        driver(reply(b"x" * 1000)) as (whole, _),
    ):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(get(drivers, held), 0.3)
        assert await get(drivers, cut_off) is NoAnswer.UNREADABLE
        assert await get(drivers, whole) == b"x" * 1000


@on_asyncio
async def test_drivers_that_hang_do_not_use_up_the_connections(monkeypatch):
    """aiohttp's own limit is 100."""
    monkeypatch.setattr(spark_drivers, "TIMEOUT", 600)
    drivers = SparkDrivers()
    async with drivers.connected(), driver(hangs) as (hung, seen), driver(reply()) as (well, _):
        calls = [asyncio.create_task(get(drivers, hung)) for _ in range(100)]
        while len(seen) < len(calls):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        assert await get(drivers, well) == b"[]"
        for call in calls:
            call.cancel()


@on_asyncio
async def test_it_follows_no_redirect():
    async with driver(reply()) as (other, reached):
        moved = reply(status=302, Location=f"http://{other.ip}:{other.port}{PATH}")
        async with driver(moved) as (target, _):
            assert await fetch(target) is NoAnswer.NOT_OK
    assert not reached


@on_asyncio
async def test_it_takes_no_proxy_or_password_from_the_environment(monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login user password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    async with driver(reply(b"proxy")) as (proxy, proxied), driver(reply()) as (target, requests):
        for case in (str.lower, str.upper):
            monkeypatch.setenv(case("http_proxy"), f"http://{proxy.ip}:{proxy.port}")
            monkeypatch.delenv(case("no_proxy"), raising=False)
        assert await fetch(target) == b"[]"
    assert not proxied
    assert "authorization" not in requests[0]


@on_asyncio
async def test_it_neither_asks_for_gzip_nor_unpacks_it():
    packed = gzip.compress(b" " * 100_000)
    async with driver(reply(packed, Content_Encoding="gzip")) as (target, requests):
        assert await fetch(target) == packed
    assert "accept-encoding: identity\r\n" in requests[0]


@on_asyncio
async def test_a_port_on_which_nothing_listens_refuses():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        assert await fetch(target_at(*bound.getsockname())) is NoAnswer.REFUSED


@on_asyncio
async def test_a_connection_that_is_never_made_is_unreachable_and_not_refused(monkeypatch):
    """With a full backlog, the kernel drops the packets as a NetworkPolicy does."""
    monkeypatch.setattr(spark_drivers, "CONNECT_TIMEOUT", 0.3)
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as full,
        socket.create_connection(full.getsockname()),
    ):
        assert await fetch(target_at(*full.getsockname())) is NoAnswer.UNREACHABLE
