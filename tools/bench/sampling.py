"""What it costs to sample running drivers, and whether faulty ones hold up the others."""

import asyncio
import sys
import time
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import median

from msgspec import json

from stoker.app.sandbox.processes import Child, free_port
from stoker.core.kube.kinds import APPLICATION
from tests.support.builders import T0
from tools.bench import recorded_drivers
from tools.bench.arena import STOKER, arena, cpu_seconds, each, megabytes, names, percentile
from tools.bench.isolation import probe
from tools.bench.population import run_pods
from tools.bench.scale import pages, writes

EXECUTORS = 2
"""As in the recordings."""


async def sampling(healthy, faulty, young_seconds, seconds):
    """The operator samples young runs more often, so their cost is measured apart."""
    async with arena() as site:
        port = free_port()
        command = [sys.executable, "-m", recorded_drivers.__name__, port, healthy, faulty]
        log, root = site.cluster.folder / "drivers.log", Path(__file__).parents[2]
        drivers = Child(list(map(str, command)), log, cwd=root)
        try:
            drivers.wait_until(lambda: "ready" in drivers.output())
            operator, jobs = site.start(STOKER), names("job", healthy + faulty)
            conf = {"spark.ui.port": str(port)}
            await site.submit_all(jobs, executor={"instances": EXECUTORS}, sparkConf=conf)

            def run(number):
                address = recorded_drivers.address_of(number)
                now = time.time() - T0.timestamp()
                return run_pods(site, jobs[number], EXECUTORS, podIP=address, started=now)

            await each(range(healthy), run)
            found = {
                "young": await _cost(site, young_seconds),
                "steady": await _cost(site, seconds),
            }
            calm = await _probed(site, "calm", seconds)
            found["calm_mb"] = megabytes(operator)
            _, behind = await asyncio.gather(
                each(range(healthy, len(jobs)), run, workers=2), _probed(site, "behind", seconds)
            )
            found |= {"calm": calm, "behind": behind, "peak_mb": megabytes(operator)}
            drivers.require_alive()
            calls = _calls_in(drivers.output())
        finally:
            drivers.kill()
        for span in ("young", "steady", "calm", "behind"):
            found[span] |= _samples(calls, healthy, *found[span].pop("span"))
        reached = {number for _, number, endpoint in calls if endpoint == "allexecutors"}
        found["faulty_called"] = sum(number >= healthy for number in reached)
        return found | {"with_progress": await _with_progress(site)}


async def _cost(site, seconds):
    written, used, began = writes(site), cpu_seconds(site.process), time.monotonic()
    await asyncio.sleep(seconds)
    used, ended = cpu_seconds(site.process) - used, time.monotonic()
    return {
        "cores": used / (ended - began),
        "writes": writes(site) - written,
        "span": (began, ended),
    }


async def _probed(site, prefix, seconds):
    began = time.monotonic()
    return await probe(site, prefix, seconds) | {"span": (began, time.monotonic())}


def _calls_in(output):
    """The first line says that the drivers are ready, and the last may be half written."""
    lines = (line.split() for line in output.split("\n")[1:-1])
    return [(float(at), int(number), endpoint) for at, number, endpoint in lines]


def _samples(calls, healthy, began, ended):
    """The healthy drivers' samples in that time, as the drivers saw them."""
    starts, counts = defaultdict(list), Counter()
    for at, number, endpoint in calls:
        if number < healthy and at <= ended:
            counts[endpoint] += at >= began
            starts[number] += [at] * (endpoint == "applications")
    gaps = [b - a for times in starts.values() for a, b in pairwise(times) if b >= began]
    # A driver that was never sampled again has a gap too.
    longest = max([*gaps, *(ended - times[-1] for times in starts.values())])
    return {
        "samples": counts["applications"],
        "reads_of_all_stages": counts["stages"],
        "interval_p50_s": median(gaps),
        "interval_p99_s": percentile(gaps, 0.99),
        "interval_max_s": longest,
    }


async def _with_progress(site):
    count = 0
    async for items in pages(site, APPLICATION):
        statuses = (json.decode(item)["status"] for item in items)
        count += sum(each.get("progress", {}).get("completedTasks", 0) > 0 for each in statuses)
    return count
