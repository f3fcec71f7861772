import asyncio
from collections import Counter

import pytest
import uvloop

from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION, EVENT, RECORD
from tools.bench.arena import FLOOR, STOKER, arena
from tools.bench.queueing import Job, count_writes
from tools.bench.quota_record import QuotaRecord
from tools.bench.report import plot, rows
from tools.bench.suite import PARTS, QUICK, Size, measure, order_of_turns


@pytest.mark.bench
@pytest.mark.timeout(1200)
def test_the_quick_size_fills_every_row_and_its_counts_are_right():
    # uvloop would swallow the exception that pytest-timeout raises from its signal handler.
    found = uvloop.run(asyncio.wait_for(measure(QUICK, set(PARTS) - {"failover"}), 1140))
    assert len(list(rows(found))) == 33
    queue = found["queue"]
    assert (queue["states"], queue["drivers"]) == ({"COMPLETED": QUICK.queued}, QUICK.queued)
    assert 0 < queue["used"] < queue["held"] <= 1
    assert found["waiting"]["writes"] == 0 < found["waiting"]["events"]
    assert found["life"][10]["services"] == 3
    assert found["isolation"]["hung"] == QUICK.hung_reruns
    assert found["calls"] == found["release_calls"] == {"writes": 6, "lists": 0}
    sampling = found["sampling"]
    assert sampling["with_progress"] == QUICK.drivers
    assert sampling["faulty_called"] == QUICK.faulty_drivers
    assert sampling["young"]["reads_of_all_stages"] > 0
    full = found["full"]
    assert (full["wrong"], full["idle_writes"], full["restart_writes_to_others"]) == (0, 0, 0)
    assert full["restart_writes"] > 0
    assert plot(found).count("<polyline") == 3


def test_no_contender_has_a_better_place_in_the_bursts():
    orders = [order_of_turns(number) for number in range(Size().bursts)]
    places = Counter(each for order in orders for each in enumerate(order))
    follows = Counter((order[place - 1], order[place]) for order in orders for place in range(3))
    assert list(places.values()) == [len(orders) / 3] * 9
    assert list(follows.values()) == [len(orders) / 2] * 6


def test_the_record_of_a_quota_times_freed_room_and_tells_used_from_reserved():
    record = QuotaRecord(4, [Job("a", 2, 1), Job("b", 1, 2)])
    for now, change, name, cores, phase in (
        (0, "ADDED", "a-driver", 1, "Pending"),
        (2, "ADDED", "a-executor-1", 1, "Pending"),
        (2, "ADDED", "a-executor-2", 1, "Pending"),
        (4, "DELETED", "a-executor-1", 1, "Running"),
        (5, "DELETED", "a-executor-2", 1, "Running"),
        (6, "MODIFIED", "a-driver", 1, "Succeeded"),
        (7, "DELETED", "a-driver", 1, "Succeeded"),
        (8, "ADDED", "b-driver", 1, "Pending"),
    ):
        job, role, *_ = name.split("-")
        pod = {
            "metadata": {"uid": name, "labels": {labels.APP_NAME: job, labels.ROLE: role}},
            "spec": {"containers": [{"resources": {"requests": {"cpu": str(cores)}}}]},
            "status": {"phase": phase},
        }
        record.see(change, pod, now)
    assert record.delays() == {"driver": [3, 2], "executor": []}
    assert record.mean_share([(m.at, m.used) for m in record.moments]) == 11 / 32
    assert record.mean_share([(m.at, m.used + m.reserved) for m in record.moments]) == 15 / 32


def test_a_write_counts_against_waiting_unless_it_is_known_to_be_for_an_admitted_job():
    entries = [
        {"verb": verb, "objectRef": {"resource": resource, **name}}
        for verb, resource, name in (
            ("create", "pods", {}),
            ("patch", "sparkapplications", {"name": "job-10"}),
            ("get", "sparkapplications", {"name": "job-10"}),
            ("patch", "pods", {"name": "job-1-driver"}),
            ("create", "events", {}),
            ("create", "pods", {}),
            ("update", "sparkrecords", {"name": "default"}),
            ("update", "sparkrecords", {"name": "default"}),
        )
    ]
    found = count_writes(entries, range(2, 7), {"job-10"}, {"job-1"})
    assert found == {"writes": 2, "events": 1, "records": 1}


async def writes_of(site, command, name):
    """The verb and the resource of each write that a contender makes for one application."""

    def announced():
        events = site.cluster.api.list(EVENT, "default")
        return any(event["involvedObject"]["name"] == name for event in events)

    before = len(site.cluster.audit_log())
    process = site.start(command, name)
    await site.create(name)
    await site.until(announced, timeout=90)
    process.kill()
    return [
        (entry["verb"], ref["resource"], ref.get("subresource"))
        for entry in site.cluster.audit_log()[before:]
        if entry["verb"] not in ("get", "list", "watch")
        if (ref := entry["objectRef"]).get("namespace") == "default"
        # The record is written for the namespace, and not for each application.
        if ref["resource"] != RECORD.plural
    ]


def test_the_floor_makes_the_same_six_writes_as_stoker():
    async def both():
        async with arena(audit=True) as site:
            # The floor goes first, since it would submit Stoker's application again.
            floor = await writes_of(site, FLOOR, "floor-0")
            await site.call("DELETE", APPLICATION, "floor-0")
            return floor, await writes_of(site, STOKER, "stoker-0")

    floor, stoker = uvloop.run(asyncio.wait_for(both(), 300))
    assert floor == stoker
    assert len(floor) == 6
