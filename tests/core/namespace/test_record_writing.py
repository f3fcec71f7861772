"""Attempts to write a record, alone and through a seeded run of faults."""

import math
import random
from collections import Counter

import pytest
from msgspec import json, to_builtins
from msgspec.structs import replace

from stoker.core.api.measured import JobHistory
from stoker.core.api.record import OPEN, Counted, Recording
from stoker.core.effects.http import Response
from stoker.core.effects.observed import Observed
from stoker.core.kube import labels
from stoker.core.namespace import record_writing as writing
from stoker.core.namespace.record_entries import of_deleted, pushed_out
from stoker.core.namespace.record_keeping import MOST_LIVE
from stoker.core.namespace.record_writing import Attempt, Keeping, Reason
from tests.support.builders import app, at, when
from tests.support.measurements import measured
from tests.support.recorded import DAY, StoredRecords, driver_of, job, past, refusal, server_pod

NEW = Keeping(since=at(0))
ENDED = job(past(1, 0, 5))


def attempt(keeping, found, *objects, now=10, **options):
    return writing.attempt(keeping, found, objects, lambda app: Observed(), at(now), **options)


def write(server, keeping, *objects, **options):
    made = attempt(keeping, server.read(), *objects, **options)
    if not isinstance(made, Attempt):
        return made
    return writing.after_write(made, server.write(made.body, made.exists))


def test_the_first_run_creates_the_record_and_nothing_new_writes_nothing():
    server = StoredRecords()
    assert (write(server, NEW, app()), server.body) == (replace(NEW, is_inherited=False), None)
    keeping = write(server, writing.failed(NEW, Reason.FAILING, "earlier"), ENDED)
    stored = {"counted": server.record.counted, "history": server.record.history}
    assert keeping == replace(NEW, **stored, is_open=True, is_inherited=False)
    assert writing.recording_of(keeping).history["job"].seconds == (5,)
    assert (write(server, keeping, ENDED), server.version) == (keeping, 1)
    assert (server.labels, server.record.total.runs) == ({OPEN: "true"}, (1,))
    assert not write(server, keeping, ENDED, is_last=True).is_open
    assert (server.labels, server.version, server.record.incomplete) == ({}, 2, ())


def test_the_leader_remembers_the_times_of_a_job_and_leaves_its_sizes_in_the_record():
    server, used = StoredRecords(), measured(longest_task=7, longest_idle=8)
    keeping = write(server, NEW, job(past(1, 0, 5, measured=to_builtins(used))))
    times = JobHistory(last=at(5), seconds=(5,), longest_task=7, longest_idle=8)
    assert (keeping.history, server.record.history["job"].highest) == ({"job": times}, used)
    with pytest.raises(TypeError):
        keeping.history["another"] = times


def test_live_runs_that_are_left_to_the_next_leader_can_be_found_by_the_label():
    server = StoredRecords()
    write(server, NEW, job(live=0), is_last=True)
    assert server.labels == {OPEN: "false"}
    write(server, NEW, job(live=0))
    assert (server.labels, server.record.incomplete) == ({OPEN: "true"}, ())


def test_only_an_open_record_of_another_leader_marks_the_day():
    server = StoredRecords()
    made = attempt(NEW, server.read(), ENDED)
    server.write(made.body, made.exists)
    unsure = writing.after_write(made, Response(0))
    write(server, unsure, ENDED)
    assert server.record.incomplete == ()
    inherited = writing.after_write(attempt(NEW, server.read(), ENDED), Response(0))
    assert inherited.counted == server.record.counted
    write(server, inherited, ENDED)
    assert server.record.incomplete == (at(-1).date(), at(0).date())


def test_a_closed_record_that_this_leader_opens_is_its_own_even_if_the_response_is_lost():
    server = StoredRecords()
    write(server, NEW, ENDED, is_last=True)
    assert not writing.after_write(
        attempt(NEW, server.read(), job(name="b", live=0)), Response(0)
    ).is_inherited


def test_held_runs_lost_days_and_drivers_with_no_application_are_added():
    server = StoredRecords()
    held = of_deleted(ENDED, lambda app: Observed(), Counted(), at(10), True)
    objects = app({"name": "new", "uid": "new"}), driver_of("new"), driver_of("gone"), driver_of()
    write(server, NEW, *objects, held=held, lost_on=[at(-1).date()])
    assert [(run.name, run.outcome) for run in server.record.runs] == [
        ("job", "Succeeded"),
        ("gone", "Deleted"),
    ]
    assert server.record.incomplete == (at(-1).date(),)


def test_no_more_live_runs_are_summed_than_the_record_has_room_for():
    asked, one = [], job(live=0)
    writing.attempt(
        NEW, Response(404), [one] * 600, lambda app: asked.append(app) or Observed(), at(1)
    )
    assert len(asked) == MOST_LIVE


def test_a_later_format_is_left_alone():
    later = Response(200, json.encode({"metadata": {"name": "default"}, "data": {"format": 2}}))
    why = "data.format: is 2, and this release of Stoker reads only 1"
    assert attempt(NEW, later, ENDED) == replace(NEW, failure=Reason.UNREADABLE, message=why)


def test_a_restore_has_a_minute_to_bring_the_record():
    restored = job(
        past(1, 0, 5),
        metadata={"labels": {labels.RESTORE_NAME: "r"}, "creationTimestamp": when(10)},
    )
    server = StoredRecords()
    waiting = write(server, NEW, server_pod(), restored, now=69)
    assert waiting == replace(
        NEW, failure=Reason.RESTORING, message="a backup that is being restored may bring it"
    )
    assert write(server, waiting, restored, now=70).failure is None
    assert write(server, NEW, restored, now=10).failure is None


@pytest.mark.parametrize(
    ("response", "reason", "pause"),
    [
        (refusal(403), Reason.FORBIDDEN, 60),
        (refusal(409), Reason.FAILING, 10),
        (refusal(404, kind="sparkrecords"), Reason.FAILING, 10),
        (refusal(404, kind="namespaces"), Reason.NAMESPACE_DELETED, 10),
        (refusal(403, causes=[{"reason": "NamespaceTerminating"}]), Reason.NAMESPACE_DELETED, 10),
    ],
)
def test_a_refused_write(response, reason, pause):
    keeping = writing.after_write(attempt(NEW, Response(404), ENDED), response)
    assert keeping == replace(NEW, is_inherited=False, failure=reason, message=response.message)
    assert (writing.is_due(keeping), writing.pause_after(keeping), writing.rest_after(keeping)) == (
        True,
        pause,
        0,
    )
    assert writing.trouble_of(keeping) == (None if reason is Reason.NAMESPACE_DELETED else reason)
    lasts = (None, 100) if pause == 60 else (Recording(Counted(), at(0)), 5000)
    assert (writing.recording_of(keeping), writing.most_held(keeping)) == lasts


def test_a_refused_read_and_a_missing_crd():
    assert attempt(NEW, refusal(403), ENDED) == replace(
        NEW, failure=Reason.FORBIDDEN, message="error 403"
    )
    missing = Response(404, b"404 page not found")
    keeping = writing.after_write(attempt(NEW, missing, ENDED), missing)
    assert (keeping.failure, keeping.since, writing.recording_of(keeping)) == (
        Reason.NOT_INSTALLED,
        at(0),
        None,
    )
    assert keeping.message.startswith("the SparkRecord CRD is not installed. Run: stoker ")
    assert [code for code in range(600) if writing.is_lasting(Response(code))] == [403, 404]


def test_the_pace():
    def pace(keeping):
        return writing.is_due(keeping), writing.pause_after(keeping), writing.rest_after(keeping)

    assert (pace(NEW), pace(replace(NEW, is_open=True))) == ((False, 1, math.inf), (True, 10, 300))


def test_a_namespace_is_forgotten_once_it_is_empty_and_nothing_is_owed():
    still_open = replace(NEW, is_open=True)
    assert writing.is_over(NEW, [app(), driver_of()], False)
    assert writing.is_over(writing.failed(still_open, Reason.FORBIDDEN, ""), [], False)
    assert not writing.is_over(still_open, [], False)
    assert not writing.is_over(NEW, [], True)
    assert not writing.is_over(NEW, [app(), server_pod()], False)


class World:
    """Applications that run, retry and get deleted, and a leader that has a hard time."""

    def __init__(self, seed, crashes):
        self.random, self.crashes = random.Random(seed), crashes
        self.server, self.now = StoredRecords(), DAY - 2000
        self.keeping, self.held = NEW, []
        self.runs, self.live, self.apps, self.drivers = {}, {}, {}, {}
        self.truth = {}
        """Each run's start and end, by Spark's ID."""

    def around(self, app):
        driver = self.drivers.get(app.meta.name)
        return Observed(pods=(driver,) if driver else ())

    def step(self):
        self.now += self.random.choice((0, 1, 1, 5, 20, 100))
        acts = [self.start_or_end] * 12 + [self.delete, self.write, self.write]
        self.random.choice(acts + [self.crash] * self.crashes)()

    def start_or_end(self):
        name = self.random.choice([*self.apps][:2] * 3 + [f"job{len(self.truth)}x{self.now}"])
        runs, old = self.runs.setdefault(name, []), self.apps.get(name)
        if name in self.live:
            runs.append(past(len(runs) + 1, *self.end(name), name=name))
        else:
            self.live[name] = self.now
            self.drivers[name] = driver_of(name, len(runs) + 1, self.now)
        self.apps[name] = job(*runs, name=name, live=self.live.get(name))
        self.held += pushed_out(old, self.apps[name], self.keeping.counted)
        if not self.keeping.is_open:
            self.write(0)

    def end(self, name):
        del self.drivers[name]
        self.truth[f"{name}-{len(self.runs[name]) + 1}"] = span = self.live.pop(name), self.now
        return span

    def delete(self, name=None):
        if name := name or self.random.choice([*self.apps, None]):
            gone = self.apps.pop(name)
            self.held += of_deleted(gone, self.around, self.keeping.counted, at(self.now), True)
            if name in self.live:
                self.end(name)

    def crash(self):
        self.keeping, self.held = NEW, []

    def write(self, faults=0.5):
        objects, found = [*self.apps.values(), *self.drivers.values()], self.server.read()
        made = writing.attempt(
            self.keeping, found, objects, self.around, at(self.now), held=self.held
        )
        if isinstance(made, Attempt):
            fault = self.random.random() < faults and self.random.choice(("request", "response"))
            response = fault != "request" and self.server.write(made.body, made.exists)
            made = writing.after_write(made, Response(0) if fault else response)
        self.keeping, self.held = made, self.held if made.failure else []

    def played(self):
        for _ in range(200):
            self.step()
        for name in list(self.apps):
            self.delete(name)
        self.write(0)
        return self.server.record


@pytest.mark.parametrize("seed", range(10))
def test_through_lost_calls_retries_deletions_and_midnight_the_record_is_exact(seed):
    world = World(seed, crashes=False)
    record = world.played()
    assert sorted(run.spark_application_id for run in record.runs) == sorted(world.truth)
    spans = world.truth.values()
    today = sum(max(end - max(start, DAY), 0) for start, end in spans)
    by_day = today, sum(end - start for start, end in spans) - today
    assert record.total.core_seconds == pytest.approx(by_day)
    assert record.total.runs == tuple(
        sum((end >= DAY) == late for _, end in spans) for late in (True, False)
    )
    assert sum(sum(days.gpu_seconds) for days in record.jobs.values()) == pytest.approx(
        3 * sum(by_day)
    )
    assert (record.incomplete, record.total.lower_bounds, record.counted.live) == ((), (), {})


@pytest.mark.parametrize("seed", range(10))
def test_through_crashes_too_no_run_counts_twice_and_a_day_that_lacks_one_is_marked(seed):
    world = World(seed, crashes=True)
    record = world.played()
    counts = Counter(run.spark_application_id for run in record.runs)
    assert set(counts.values()) == {1} and counts.keys() <= world.truth.keys()
    assert sum(record.total.runs) == len(counts)
    assert (
        sum(record.total.core_seconds)
        <= sum(end - start for start, end in world.truth.values()) + 0.01
    )
    lacking = {at(end).date() for run, (_, end) in world.truth.items() if run not in counts}
    assert lacking <= set(record.incomplete)
