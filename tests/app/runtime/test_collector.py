"""The collector in virtual time, with drivers that give real Spark's recorded replies."""

from collections import defaultdict
from contextlib import asynccontextmanager
from functools import partial
from itertools import pairwise

import anyio
import pytest
from msgspec.structs import replace
from structlog.testing import capture_logs

from stoker.app.runtime.collector import BATCH, Collector
from stoker.core.api.sampled import NoAnswer, Target
from stoker.core.application.sampling.requests import BACK_OFF, TIMEOUT, Endpoint
from stoker.core.kube.kinds import APPLICATION
from stoker.core.subjects import Key
from tests.support.builders import at
from tests.support.spark_api import replies
from tests.support.virtual_time import VirtualClock, in_virtual_time, running

KEY = Key(APPLICATION, "team", "job")
OLD = Target(pod_uid="first", ip="127.0.0.2", port=4040, started=at(-3600))
REPLIES = replies("4.0.4", "running") | {
    "": b'[{"id": "spark-1", "attempts": [{"startTimeEpoch": 1}]}]'
}


async def answers(get):
    return REPLIES[get.endpoint.partition("?")[0]]


class Drivers:
    def __init__(self):
        self.respond = defaultdict(lambda: answers)
        self.samples, self.calls, self.passes = defaultdict(list), [], []

    async def get(self, target, get):
        self.calls.append((target.ip, get.endpoint))
        if get.endpoint is Endpoint.APPLICATIONS:
            self.samples[target.pod_uid].append(anyio.current_time())
        return await self.respond[target.pod_uid](get)

    def gaps(self, pod_uid="first"):
        return [later - earlier for earlier, later in pairwise(self.samples[pod_uid])]


@asynccontextmanager
async def leading():
    drivers = Drivers()
    collector = Collector(drivers, VirtualClock())
    async with running(partial(collector.run, drivers.passes.append)):
        await anyio.wait_all_tasks_blocked()
        yield collector, drivers


def tasks():
    return len(anyio.get_running_tasks())


@in_virtual_time
async def test_a_driver_is_sampled_about_every_30_s_however_often_it_is_followed():
    async with leading() as (collector, drivers):
        for _ in range(300):
            collector.follow(KEY, OLD)
            await anyio.sleep(1)
        assert 29.99 < min(drivers.gaps()) <= max(drivers.gaps()) <= 33 + BATCH
        assert drivers.passes == [KEY] * len(drivers.samples["first"])
        assert len(drivers.passes) >= 8
        assert collector.sampled(KEY).progress.active_tasks == 2


@in_virtual_time
async def test_a_new_leaders_first_samples_are_spread_out_in_batches():
    async with leading() as (collector, drivers):
        for name in map(str, range(300)):
            collector.follow(Key(APPLICATION, "team", name), replace(OLD, pod_uid=name))
        await anyio.sleep(31)
        assert len(drivers.samples) == 300
        firsts = {round(times[0], 6) for times in drivers.samples.values()}
        assert {first % BATCH for first in firsts} == {0}
        assert len(firsts) > 40


@pytest.mark.parametrize("hangs", [False, True])
@in_virtual_time
async def test_a_subject_that_is_forgotten_leaves_no_call_sample_or_task(hangs):
    async with leading() as (collector, drivers):
        if hangs:
            drivers.respond["first"] = lambda get: anyio.sleep_forever()
        before = tasks()
        collector.follow(KEY, OLD)
        await anyio.sleep(40)
        assert tasks() == before + 1
        collector.follow(KEY, None)
        drivers.calls.clear()
        await anyio.sleep(300)
        assert (drivers.calls, collector.sampled(KEY), tasks()) == ([], None, before)


@in_virtual_time
async def test_a_subject_that_is_forgotten_before_its_task_starts_is_never_called():
    async with leading() as (collector, drivers):
        before = tasks()
        collector.follow(KEY, OLD)
        collector.follow(KEY, None)
        await anyio.sleep(300)
        assert (drivers.calls, tasks()) == ([], before)


@in_virtual_time
async def test_the_next_runs_driver_takes_the_place_of_the_last_and_none_of_its_samples():
    async with leading() as (collector, drivers):
        collector.follow(KEY, OLD)
        await anyio.sleep(300)
        before = tasks()
        collector.follow(KEY, replace(OLD, pod_uid="second", ip="127.0.0.3"))
        assert collector.sampled(KEY) is None
        drivers.calls.clear()
        await anyio.sleep(30.25)
        assert {ip for ip, _ in drivers.calls} == {"127.0.0.3"}
        assert (collector.sampled(KEY).pod_uid, collector.sampled(KEY).lasted) == ("second", 0)
        assert tasks() == before


@in_virtual_time
async def test_a_pod_that_ends_during_a_sample_gets_no_more_calls_and_keeps_its_samples():
    async with leading() as (collector, drivers):

        async def ends(get):
            collector.follow(KEY, replace(OLD, ip=""))
            return await answers(get)

        collector.follow(KEY, OLD)
        await anyio.sleep(100)
        last, drivers.respond["first"] = collector.sampled(KEY), ends
        drivers.calls.clear()
        await anyio.sleep(300)
        assert drivers.calls == [(OLD.ip, Endpoint.APPLICATIONS)]
        assert collector.sampled(KEY) == last is not None


@in_virtual_time
async def test_a_pod_with_no_address_of_its_own_gets_no_task_until_it_has_one():
    async with leading() as (collector, drivers):
        before = tasks()
        collector.follow(KEY, replace(OLD, ip=""))
        await anyio.sleep(300)
        assert (drivers.calls, tasks()) == ([], before)
        collector.follow(KEY, OLD)
        await anyio.sleep(31)
        assert collector.sampled(KEY).answered_at


@in_virtual_time
async def test_a_new_leader_goes_on_from_the_stored_sample():
    before = tasks()
    async with leading() as (collector, _):
        collector.follow(KEY, OLD)
        await anyio.sleep(300)
    stored = collector.sampled(KEY)
    collector.follow(Key(APPLICATION, "team", "late"), OLD)
    assert tasks() == before
    async with leading() as (collector, drivers):
        collector.follow(KEY, replace(OLD, stored=stored))
        await anyio.sleep(31)
        sampled = collector.sampled(KEY)
        assert (sampled.since, sampled.jobs) == (stored.since, stored.jobs)
        assert sampled.lasted == (sampled.at - stored.since).total_seconds() > 200
        assert (OLD.ip, Endpoint.STAGES) not in drivers.calls


@in_virtual_time
async def test_drivers_that_hang_are_left_alone_for_a_while_and_delay_no_other():
    async def times_out(get):
        await anyio.sleep(TIMEOUT)
        return NoAnswer.TIMED_OUT

    async with leading() as (collector, drivers):
        for name in map(str, range(100)):
            drivers.respond[name] = times_out
            collector.follow(Key(APPLICATION, "team", name), replace(OLD, pod_uid=name))
        collector.follow(KEY, OLD)
        await anyio.sleep(350)
        assert max(drivers.gaps()) <= 33 + BATCH
        # A driver that has never answered gets a few early tries.
        *early, last = drivers.gaps("0")
        assert (len(early), min(early) >= TIMEOUT + 30, last >= TIMEOUT + BACK_OFF) == (
            3,
            True,
            True,
        )


@in_virtual_time
async def test_a_driver_that_is_still_starting_causes_no_pass():
    async def refuses(get):
        return NoAnswer.REFUSED

    async with leading() as (collector, drivers):
        drivers.respond["first"] = refuses
        collector.follow(KEY, replace(OLD, started=at(0)))
        await anyio.sleep(55)
        assert drivers.calls and not drivers.passes
        await anyio.sleep(31)
        assert drivers.passes


@in_virtual_time
async def test_a_sample_that_raises_is_logged_and_the_next_one_is_taken():
    async def raises(get):
        del drivers.respond["first"]
        raise ValueError

    async with leading() as (collector, drivers):
        drivers.respond["first"] = raises
        with capture_logs() as logs:
            collector.follow(KEY, OLD)
            await anyio.sleep(65)
        assert [(line["log_level"], line["name"]) for line in logs] == [("error", "job")]
        assert collector.sampled(KEY).answered_at
