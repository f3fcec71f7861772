"""Many drivers' REST APIs in one process, each on a loopback address of its own.

The replies are those recorded from real Spark. In front of the recorded jobs and stages, each
driver lists a running job whose tasks advance, and the latest jobs that it has ended.

The arguments are the port, and the numbers of healthy and of faulty drivers. It prints each call.
"""

import asyncio
import json
import resource
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from ipaddress import IPv4Address

import uvloop
from aiohttp import web

from stoker.core.application.sampling.rest_api import milliseconds
from tests.support.spark_api import replies

JOB_SECONDS = 15
"""So a stage has ended at every sample, and the operator reads all stages every time."""
_FIRST = IPv4Address("127.1.0.1")
_ENDED_JOBS = 4
_CHUNK = b" " * 100_000
_PAUSES = (None, 0, 0.1)
"""Seconds between the chunks of a reply without end. None stands for a driver that hangs."""


def address_of(number):
    return str(_FIRST + number)


def _time(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:23] + "GMT"


class Drivers:
    def __init__(self, healthy):
        self._healthy = healthy
        self._few, self._many = replies("4.0.4", "idle"), replies("4.0.4", "many-jobs")
        self._running = replies("4.0.4", "running")
        self._job, self._stage = (json.loads(self._running[e])[0] for e in ("jobs", "stages"))
        self._ended_job, self._ended_stage = (
            json.loads(self._many[e])[0] for e in ("jobs", "stages")
        )
        # The drivers' clock goes on from the recordings.
        ends = (json.loads(each["jobs"])[0]["completionTime"] for each in (self._few, self._many))
        self._start = max(map(milliseconds, ends)) // 1000 + _ENDED_JOBS * JOB_SECONDS
        self._began = time.monotonic()

    async def answer(self, request):
        number = int(IPv4Address(request.get_extra_info("sockname")[0])) - int(_FIRST)
        endpoint = request.path_qs.rpartition("/")[2]
        print(time.monotonic(), number, endpoint, flush=True)
        if number >= self._healthy and endpoint != "applications":
            return await _without_end(request, _PAUSES[number % len(_PAUSES)])
        uptime = time.monotonic() - self._began + number % JOB_SECONDS
        body = self._body(endpoint, uptime, self._few if number % 10 else self._many)
        return web.Response(body=body, content_type="application/json")

    def _body(self, endpoint, uptime, recorded):
        if endpoint == "applications":
            attempt = {"startTimeEpoch": self._start * 1000, "duration": int(uptime * 1000)}
            return json.dumps([{"id": "spark-0", "attempts": [attempt]}]).encode()
        if endpoint == "allexecutors":
            return self._running[endpoint]
        latest = self._start + uptime // JOB_SECONDS * JOB_SECONDS
        done = int(uptime % JOB_SECONDS / JOB_SECONDS * self._stage["numTasks"])
        counts = {"submissionTime": _time(latest), "numCompletedIndices": done}
        if endpoint == "jobs":
            live, ended = self._job | counts | {"numCompletedTasks": done}, self._ended_job
        else:
            live, ended = self._stage | counts | {"numCompleteTasks": done}, self._ended_stage
        if endpoint not in recorded:
            return json.dumps([live], indent=2).encode()
        ends = (latest - back * JOB_SECONDS for back in range(_ENDED_JOBS))
        new = (
            ended | {"submissionTime": _time(end - JOB_SECONDS), "completionTime": _time(end)}
            for end in ends
        )
        return json.dumps([live, *new], indent=2)[:-1].encode() + b"," + recorded[endpoint][1:]


async def _without_end(request, pause):
    if pause is None:
        await asyncio.Future()
    response = web.StreamResponse()
    await response.prepare(request)
    with suppress(ConnectionError):
        while True:
            await response.write(_CHUNK)
            await asyncio.sleep(pause)
    return response


async def _serve(port, healthy, faulty):
    server = web.Server(Drivers(healthy).answer, handler_cancellation=True, access_log=None)
    addresses = [address_of(number) for number in range(healthy + faulty)]
    listening = await asyncio.get_running_loop().create_server(server, addresses, port)
    print("ready", flush=True)
    await listening.serve_forever()


if __name__ == "__main__":
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    uvloop.run(_serve(*map(int, sys.argv[1:])))
