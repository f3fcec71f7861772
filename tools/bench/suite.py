"""Every measurement, at a given size."""

import os
import platform
import re
from contextlib import contextmanager
from itertools import permutations
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from stoker.core.api.validation import LARGEST_SPEC
from stoker.core.effects.http import LOG_BYTES
from tests.support.release import RELEASED, unpack
from tools.bench import (
    churn,
    failover,
    growth,
    isolation,
    life,
    limits,
    queueing,
    records,
    scale,
    submission,
)
from tools.bench.arena import FLOOR, RUN, STOKER
from tools.bench.burst import burst
from tools.bench.sampling import sampling
from tools.bench.startup import startup
from tools.bench.usage import usage_times

PARTS = (
    "burst",
    "calls",
    "life",
    "listing",
    "verdicts",
    "isolation",
    "queue",
    "waiting",
    "scale",
    "sampling",
    "records",
    "usage",
    "churn",
    "events",
    "failover",
    "growth",
    "limits",
    "startup",
)


class Size(NamedTuple):
    burst: int = 1000
    bursts: int = 12
    rounds: int = 3
    spark_submits: int = 6
    applications: int = 6000
    idle_seconds: float = 60
    executors: int = 5000
    probes: int = 150
    events: int = 1_000_000
    spec_bytes: int = LARGEST_SPEC
    input_bytes: int = LOG_BYTES
    hung_reruns: int = 250
    hung_seconds: float = 45
    life_executors: int = 100
    listed: int = 200
    starts: int = 15
    queued: int = 200
    waiting: int = 5000
    admissions: int = 100
    records: int = 100
    drivers: int = 1000
    faulty_drivers: int = 100
    young_seconds: float = 180
    sampling_seconds: float = 90


QUICK = Size(
    burst=20,
    bursts=1,
    rounds=1,
    spark_submits=1,
    applications=20,
    idle_seconds=1,
    executors=30,
    probes=5,
    events=2000,
    spec_bytes=10_000,
    input_bytes=1000,
    hung_reruns=10,
    hung_seconds=3,
    life_executors=10,
    listed=5,
    starts=1,
    queued=15,
    waiting=50,
    admissions=6,
    records=2,
    drivers=20,
    faulty_drivers=3,
    young_seconds=10,
    sampling_seconds=8,
)


@contextmanager
def _last_release():
    """The command that runs its operator."""
    with TemporaryDirectory() as folder:
        yield (*unpack(RELEASED, Path(folder)).stoker, *RUN)


def order_of_turns(number):
    """In six rounds, each contender has each place, and follows each other one, equally often."""
    orders = list(permutations(("floor", "operator", "release")))
    return orders[number % len(orders)]


async def _round(number, command, count):
    """Each contender's figures."""
    if command != STOKER:
        # A peer's JVMs would run on while it is paused, and slow the floor.
        (floor,), (peer,) = await burst((FLOOR,), count), await burst((command,), count)
        return {"floor": floor, "operator": peer}
    with _last_release() as release:
        commands = {"floor": FLOOR, "operator": command, "release": release}
        titles = order_of_turns(number)
        figures = await burst([commands[title] for title in titles], count)
        return dict(zip(titles, figures, strict=True))


async def measure(size, parts, command=STOKER):
    """The figures by part. Each measurement has a fresh API server."""
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())  # noqa: ASYNC240
    found = {
        "machine": f"{os.cpu_count()} cores, {cpu[1] if cpu else platform.machine()}",
        "size": size._asdict(),
    }
    if "burst" in parts:
        rounds = [await _round(number, command, size.burst) for number in range(size.bursts)]
        for title in rounds[0]:
            runs = [each[title] for each in rounds]
            middle = sorted(runs, key=lambda run: run["per_second"])[len(runs) // 2]
            medians = {key: median(run[key] for run in runs) for key in middle if key != "timeline"}
            every = {key: [run[key] for run in runs] for key in medians}
            found[title] = middle | medians | {"rounds": every}
        found["spark_submit"] = await submission.real_spark_submit(size.spark_submits)
    if "calls" in parts:
        found["calls"] = await submission.calls(command)
    if "calls" in parts and command == STOKER:
        with _last_release() as release:
            found["release_calls"] = await submission.calls(release)
    if "life" in parts:
        found["life"] = await life.calls_of_a_life(command, size.life_executors)
    if "listing" in parts:
        found["listing"] = await scale.small_cluster_listing(command, size.listed, size.rounds)
    if "verdicts" in parts:
        found["verdicts"] = await submission.verdicts_during_burst(command, size.burst)
    if "isolation" in parts:
        found["isolation"] = await isolation.isolation(command, size.hung_reruns, size.hung_seconds)
    if "queue" in parts:
        found["queue"] = await queueing.mixed_jobs(command, size.queued)
    if "waiting" in parts:
        found["waiting"] = await queueing.long_line(
            command, size.waiting, size.admissions, size.idle_seconds / 2
        )
    if "scale" in parts:
        found["tenth"] = await scale.full_cluster(command, size.applications // 10, 1, 1)
        found["full"] = await scale.full_cluster(
            command, size.applications, size.idle_seconds, size.rounds
        )
    if "sampling" in parts and command == STOKER:
        found["sampling"] = await sampling(
            size.drivers, size.faulty_drivers, size.young_seconds, size.sampling_seconds
        )
    if "records" in parts and command == STOKER:
        found["records"] = await records.full_records(size.records)
    if "usage" in parts and command == STOKER:
        found["usage"] = await usage_times(size.records)
    if "churn" in parts:
        found["crowd"] = await churn.crowd(command, size.executors, size.probes)
    if "events" in parts:
        found["events"] = await churn.endless_events(command, size.events)
    if "failover" in parts:
        found["failover"] = await failover.failover(size.rounds)
    if "growth" in parts:
        found["growth"] = growth.growth(size.spec_bytes)
    if "limits" in parts:
        found["limits"] = limits.limits(size.input_bytes)
    if "startup" in parts:
        found["startup"] = await startup(size.starts)
    return found
