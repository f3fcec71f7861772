"""A fresh API server, one contender as a process, and a client that loads and watches it."""

import asyncio
import os
import re
import sys
import time
from contextlib import asynccontextmanager
from copy import copy
from pathlib import Path

from msgspec import json

from stoker.adapters.kubernetes.client import connect
from stoker.app.sandbox.cluster import Cluster
from stoker.core.crds import crds
from stoker.core.effects.http import MERGE_PATCH, path_of
from stoker.core.kube.kinds import APPLICATION, CONNECT, POD, SCHEDULE
from tests.parity.comparison import manifest
from tests.support.builders import merged, pod_status

RUN = ("run", "--health-probe-bind-address=0")
STOKER = (sys.executable, "-m", "stoker.app", *RUN)
FLOOR = (sys.executable, str(Path(__file__).with_name("floor.py")))
MANIFEST = manifest("defaults")
_NAME = re.compile(rb'"name":"([a-z]+-\d+)')


@asynccontextmanager
async def arena(**options):
    """No scheduler or kubelet shares the cores: the benchmark scripts each pod's status itself."""
    alone = {"controller_manager": False, "scheduler": False, "kubelet": False}
    with Cluster(crds(), **alone | options) as cluster:
        async with connect(str(cluster.kubeconfig), timeout=300) as api:
            site = Arena(cluster, api)
            await asyncio.gather(*(_watchable(api, k) for k in (APPLICATION, SCHEDULE, CONNECT)))
            try:
                yield site
            finally:
                for task in site.tasks:
                    task.cancel()


async def _watchable(api, kind):
    """A new CRD refuses calls until its cache has filled, and their retries would be counted."""
    probe = {"watch": 1, "timeoutSeconds": 1}
    while not (await api.request("GET", path_of(kind), query=probe)).ok:  # noqa: ASYNC110
        await asyncio.sleep(0.1)


class Arena:
    def __init__(self, cluster, api):
        self.cluster, self.api, self.tasks = cluster, api, []
        self.namespace = "default"
        self.kubeconfig = cluster.client("operator").write_kubeconfig(cluster.folder / "contender")

    def within(self, namespace):
        """The same arena, with another namespace to act in."""
        self.cluster.prepare_namespace(namespace)
        other = copy(self)
        other.namespace = namespace
        return other

    def start(self, command, name="contender"):
        self.process = self.cluster.spawn(name, command, self.kubeconfig)
        return self.process

    async def call(self, method, kind, name="", subresource="", **options):
        response = await self.api.request(
            method, path_of(kind, self.namespace, name, subresource), **options
        )
        assert response.ok, response.message
        return response.body

    async def create(self, name, **spec):
        body = merged(
            MANIFEST, {"metadata": {"name": name, "namespace": self.namespace}, "spec": spec}
        )
        return await self.call("POST", APPLICATION, body=body)

    async def set_phase(self, pod, role, phase, started=0, **status):
        body = {"status": pod_status(f"spark-kubernetes-{role}", phase, started=started, **status)}
        await self.call("PATCH", POD, pod, "status", body=body, content_type=MERGE_PATCH)

    async def submit_all(self, names, **spec):
        submitted = await self.times(APPLICATION, b'"state":"SUBMITTED"')
        await each(names, lambda name: self.create(name, **spec))
        await self.until(lambda: submitted.keys() >= set(names))
        self.tasks.pop().cancel()

    async def watch(self, kind, on_line, **query):
        """From now on, pass each event's line to `on_line`. To spare the cores, none is decoded."""
        first = json.decode(await self.call("GET", kind, query={"limit": 1}))
        query |= {"watch": "1", "resourceVersion": first["metadata"]["resourceVersion"]}

        async def follow():
            async with self.api.stream(path_of(kind, self.namespace), query=query) as chunks:
                rest = b""
                async for chunk in chunks:
                    *lines, rest = (rest + chunk).split(b"\n")
                    for line in lines:
                        on_line(line)
            raise ConnectionError(f"the benchmark's watch of {kind.plural} ended")

        self.tasks.append(asyncio.create_task(follow()))

    async def times(self, kind, marker, **query):
        """A map that comes to hold when each application's object first showed this text."""
        seen = {}

        def note(line):
            if marker in line:
                seen.setdefault(_NAME.search(line)[1].decode(), time.monotonic())

        await self.watch(kind, note, **query)
        return seen

    async def until(self, condition, timeout=1800, pause=0.02):
        async with asyncio.timeout(timeout):
            while not condition():
                self.process.require_alive()
                for ended in (task for task in self.tasks if task.done()):
                    ended.result()
                await asyncio.sleep(pause)


async def each(items, work, workers=16):
    items = iter(items)

    async def worker():
        for item in items:
            await work(item)

    await asyncio.gather(*(worker() for _ in range(workers)))


def names(prefix, count):
    return [f"{prefix}-{number}" for number in range(count)]


def cpu_seconds(process):
    """Its own, and that of children that have ended."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def megabytes(process, field="VmHWM"):
    """The peak of its resident memory, or with VmRSS what it holds now."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 / 1e6


def percentile(values, share):
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]
