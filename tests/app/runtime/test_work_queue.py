"""The work queue, in virtual time."""

import math
from contextlib import suppress

import anyio
import pytest

from stoker.app.runtime.work_queue import BATCH_WAIT, Lane, WorkQueue
from stoker.core.kube.kinds import APPLICATION
from stoker.core.subjects import Key

A, B, C = (Key(APPLICATION, "busy", name) for name in "abc")
OTHER = Key(APPLICATION, "quiet", "a")


class Idle(Exception):
    """Nothing is ready, and no timer is set."""


class Clock:
    time = 0

    def monotonic(self):
        return self.time

    async def sleep(self, seconds, unless=None):
        if seconds == math.inf:
            raise Idle
        self.time += seconds


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def queue(clock):
    return WorkQueue(clock, workers=4, longest_backoff=8)


def take(queue):
    return anyio.run(queue.take)[0]


def test_a_key_has_one_worker_and_changes_meanwhile_make_one_more_pass(queue):
    queue.add(A, Lane.FRESH)
    assert take(queue) == A
    queue.add(A, Lane.FRESH)
    queue.add(A, Lane.FRESH)
    with pytest.raises(Idle):
        take(queue)
    queue.done(A)
    assert take(queue) == A
    queue.done(A)
    with pytest.raises(Idle):
        take(queue)


def test_the_earliest_wake_up_wins(queue, clock):
    for delay in (30, 5, 60):
        queue.add(A, Lane.FRESH, delay)
    assert (take(queue), clock.time) == (A, 5)


def test_a_backlog_goes_by_namespace_in_turn_and_leaves_workers_for_fresh_changes(queue):
    for key in (A, B, OTHER):
        queue.add(key, Lane.BACKLOG)
    assert [take(queue), take(queue)] == [A, OTHER]
    with pytest.raises(Idle):
        take(queue)
    queue.add(C, Lane.FRESH)
    assert take(queue) == C


def test_a_backlog_starts_in_batches_but_slow_passes_hold_a_free_worker_only_briefly(clock):
    queue = WorkQueue(clock, workers=8, longest_backoff=8)
    for name in "abcdefgh":
        queue.add(Key(APPLICATION, "busy", name), Lane.BACKLOG)

    def fill():
        started = []
        with suppress(Idle):
            while True:
                started.append((take(queue).name, clock.time))
        return started

    assert fill() == [("a", 0), ("b", 0), ("c", 0), ("d", 0)]
    queue.done(A)
    queue.done(B)
    assert fill() == [("e", 0), ("f", 0)]
    queue.done(C)
    assert fill() == [("g", BATCH_WAIT)]


def test_backoff_grows_to_its_cap_and_retry_after_beats_a_fresh_change(queue, clock):
    queue.add(A, Lane.FRESH)
    times = []
    for retry_after in (0, 0, 0, 0, 0, 100):
        take(queue)
        times.append(clock.time)
        queue.back_off(A, Lane.FRESH, 1, retry_after)
        queue.done(A)
    for earlier, later, longest in zip(times, times[1:], (1, 2, 4, 8, 8), strict=False):
        assert longest / 2 <= later - earlier <= longest
    queue.add(A, Lane.FRESH)
    assert (take(queue), clock.time) == (A, pytest.approx(times[-1] + 100))


def test_debounced_changes_get_one_pass_a_second(queue, clock):
    times = []
    for _ in range(3):
        queue.add_debounced(A, Lane.FRESH)
        take(queue)
        times.append(clock.time)
        queue.done(A)
    assert times == [0.5, 1.5, 2.5]


def test_lanes_are_served_in_order_and_a_key_moves_up_but_never_down(clock):
    queue = WorkQueue(clock, workers=16, longest_backoff=8)
    for key, lane in [(A, Lane.BACKLOG), (B, Lane.RESYNC), (C, Lane.BACKLOG), (OTHER, Lane.FRESH)]:
        queue.add(key, lane)
    queue.add(C, Lane.FRESH)
    queue.add(B, Lane.BACKLOG)
    assert [queue.depth(lane) for lane in Lane] == [2, 1, 1, 0]
    assert [take(queue) for _ in range(4)] == [OTHER, C, B, A]


def test_a_resync_and_a_backlog_share_half_the_workers(queue):
    for key, lane in [(A, Lane.RESYNC), (B, Lane.BACKLOG), (C, Lane.BACKLOG)]:
        queue.add(key, lane)
    assert [take(queue), take(queue)] == [A, B]
    with pytest.raises(Idle):
        take(queue)


def test_timers_that_were_replaced_do_not_pile_up(queue, clock):
    async def change_often():
        for second in range(1000):
            clock.time = second
            queue.add(A, Lane.FRESH)
            await queue.take()
            queue.add(A, Lane.FRESH, 3600)
            queue.done(A)

    anyio.run(change_often)
    assert len(queue._timers) < 100
    assert (take(queue), clock.time) == (A, 999 + 3600)


def test_the_lanes_keep_their_names_in_the_metrics():
    assert [lane.label for lane in Lane] == ["fresh", "survey", "backlog", "sampled"]


def test_a_new_sample_waits_for_every_other_lane(queue):
    queue.add_sampled(A)
    queue.add(B, Lane.BACKLOG)
    assert [take(queue), take(queue)] == [B, A]


def test_a_key_with_a_new_sample_keeps_its_timer_and_gets_one_pass(queue, clock):
    queue.add(A, Lane.FRESH, after=5)
    queue.add_sampled(A)
    queue.add(B, Lane.BACKLOG)
    clock.time = 5
    assert [take(queue), take(queue)] == [A, B]
    queue.done(A)
    with pytest.raises(Idle):
        take(queue)


def test_a_pass_for_a_new_sample_takes_the_place_of_the_timer(queue, clock):
    queue.add(A, Lane.FRESH, after=5)
    queue.add_sampled(A)
    clock.time = 2
    assert anyio.run(queue.take) == (A, Lane.SAMPLED, 2)
    queue.add(A, Lane.FRESH, after=60)
    queue.done(A)
    assert (take(queue), clock.time) == (A, 62)


def test_a_new_sample_neither_starts_a_second_pass_nor_cuts_a_back_off_short(queue, clock):
    queue.add(A, Lane.FRESH)
    queue.add_sampled(A)
    assert take(queue) == A
    queue.add_sampled(A)
    queue.back_off(A, Lane.FRESH, first=1, retry_after=20)
    queue.done(A)
    queue.add_sampled(A)
    assert (take(queue), clock.time) == (A, 20)
