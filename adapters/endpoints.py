"""The HTTP endpoints for probes and metrics."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

from aiohttp import web

Page = Callable[[], web.Response]


def probe(problem: Callable[[], str]) -> Page:
    """A page that says "ok", or fails with what is wrong."""

    def page() -> web.Response:
        text = problem()
        return web.Response(status=503 if text else 200, text=f"{text or 'ok'}\n")

    return page


def exposition(render: Callable[[], bytes]) -> Page:
    """A page of Prometheus metrics."""
    headers = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
    return lambda: web.Response(body=render(), headers=headers)


@asynccontextmanager
async def serving(host: str, port: int, pages: Mapping[str, Page]) -> AsyncIterator[None]:
    """Serve the pages by path. An empty host is every interface. Raises OSError."""
    application = web.Application()
    for path, page in pages.items():
        application.router.add_get(path, _handler(page))
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.5)
    await runner.setup()
    try:
        await web.TCPSite(runner, host or None, port).start()
        yield
    finally:
        await runner.cleanup()


def _handler(page: Page) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        return page()

    return handle
