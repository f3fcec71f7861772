"""Each run counts once, on its days, and the record stays within its bounds."""

from datetime import date

import pytest
from msgspec import json
from msgspec.structs import fields, replace

from stoker.core.api.measured import JobHistory, Measured, Peaks, Sizing
from stoker.core.api.record import (
    DELETED,
    Days,
    RecordedRun,
    StoredRecord,
    empty_record,
    record_body,
)
from stoker.core.api.run_size import RunSize
from stoker.core.api.status import Outcome
from stoker.core.api.usage import Usage
from stoker.core.application.job_name import LONGEST_JOB
from stoker.core.application.sizing.history import KEPT_HISTORIES
from stoker.core.application.stopping.record_wait import short_key
from stoker.core.kube.objects import Meta
from stoker.core.namespace.record_days import added, on_day, shares, shifted
from stoker.core.namespace.record_entries import LONGEST_MESSAGE, Entry
from stoker.core.namespace.record_keeping import (
    KEPT_JOBS,
    KEPT_RUNS,
    MOST_LISTED,
    MOST_LIVE,
    Update,
    on_date,
    updated,
    with_entries,
)
from stoker.core.namespace.record_size import LARGEST_RECORD, fitted
from tests.support.builders import at
from tests.support.recorded import DAY

EMPTY = empty_record(at(0))


def day(number):
    return at(number * DAY).date()


def entry(key, start, end, outcome="Succeeded", *, cores=None, short=False, noticed=None, **more):
    """A run of one core, unless `cores` gives its core-seconds. With no outcome it is live."""
    usage = Usage(core_seconds=end - start if cores is None else cores, lower_bound=short)
    fields = {"name": key, "job": "job", "usage": usage} | more
    run = RecordedRun(start=at(start), end=at(end), outcome=outcome, **fields)
    return Entry(key, run, at(end if noticed is None else noticed) if outcome else None)


class Kept:
    """A record through its writes."""

    def __init__(self):
        self.stored = None

    def at(self, now, *entries, **options):
        self.last = updated(self.stored, entries, at(now), **options)
        self.record, self.total = self.last.record, self.last.record.total
        if self.last.is_changed:
            self.stored = StoredRecord(Meta(name="default"), self.record, self.last.is_open)
        return self

    def state(self):
        return "open" if self.last.is_open else "closed", "written" if self.last.is_changed else ""

    def outcomes(self):
        return [(run.name, run.outcome) for run in self.record.runs]


def test_shares_of_days():
    assert shares(at(0), at(10), day(0)) == shares(at(5), at(5), day(0)) == (1,)
    assert shares(at(0), at(1), day(1)) == shares(at(9), at(5), day(1)) == (0, 1)
    assert shares(at(DAY - 1), at(DAY + 3), day(2)) == (0, 0.75, 0.25)
    assert shares(at(DAY - 0.5), at(DAY), day(1)) == (0, 1)
    assert shares(at(0), at(3 * DAY), day(0)) == (1,)
    assert shares(at(0), at(50 * DAY), day(49)) == (0.02,) * 35
    assert (on_day(at(DAY), day(0)), on_day(at(0), day(900))) == ((1,), (0,) * 35 + (1,))


def test_sums_are_rounded_and_stored_briefly():
    total = added(Days(core_seconds=(0.5, 0.12345, 1)), Days(core_seconds=(0.5, 0, -1), runs=(1,)))
    assert json.encode(total) == b'{"runs":[1],"coreSeconds":[1,0.123]}'
    assert shifted(Days(runs=(1, 2)), 34) == Days(runs=(0,) * 34 + (1,))
    assert shifted(Days(runs=(1,)), 10**12) == Days()


def test_a_run_adds_to_its_job_and_the_total_once():
    usage = Usage(core_seconds=1, memory_gib_seconds=2, gpu_seconds=3)
    a, b = entry("a", 0, 10, usage=usage), entry("b", 0, 5, "Failed", job="other")
    kept = Kept().at(20, a, b, a)
    own = Days(runs=(1,), core_seconds=(1,), memory_gib_seconds=(2,), gpu_seconds=(3,))
    assert kept.record.jobs == {
        "job": own,
        "other": Days(runs=(1,), failed=(1,), core_seconds=(5,)),
    }
    assert kept.total == replace(own, runs=(2,), failed=(1,), core_seconds=(6,))
    assert kept.record.runs == (replace(b.run, key="b"), replace(a.run, key="a"))
    first = kept.record
    assert (kept.at(30, a, b).record, kept.state()) == (first, ("open", ""))
    assert kept.at(999, a, b).at(2000, a, b).total == first.total


def test_which_outcomes_are_failures():
    def fails(outcome):
        return bool(Kept().at(1, entry("a", 0, 1, outcome)).total.failed)

    blameless = [each for each in (*Outcome, DELETED) if not fails(each)]
    assert blameless == ["Succeeded", "Suspended", "Restarted", DELETED]


def test_a_live_run_counts_on_each_of_its_days_and_keeps_its_job():
    kept = Kept().at(DAY - 10, entry("a", DAY - 30, DAY - 10, "", cores=100))
    assert (kept.total, kept.record.runs) == (Days(core_seconds=(100,)), ())
    kept.at(DAY + 30, entry("a", DAY - 30, DAY + 30, "", cores=140, job="relabelled"))
    assert kept.total == Days(core_seconds=(30, 110))
    kept.at(2 * DAY, entry("a", DAY - 30, DAY + 40, cores=150, job="relabelled"))
    assert kept.record.jobs == {"job": Days(runs=(0, 1), core_seconds=(0, 40, 110))}
    assert (kept.record.day, kept.record.counted.live, kept.record.incomplete) == (day(2), {}, ())


def test_what_was_counted_after_a_runs_end_is_taken_back_from_those_days():
    kept = Kept().at(DAY + 5, entry("a", DAY - 3, DAY + 5, ""))
    assert kept.at(DAY + 9, entry("a", DAY - 3, DAY - 2)).total == Days(
        runs=(0, 1), core_seconds=(0, 1)
    )


def test_an_end_beats_a_live_copy_in_either_order_and_long_afterwards():
    live, ended = entry("a", 0, 20, ""), entry("a", 0, 10)
    once = Days(runs=(1,), core_seconds=(10,))
    assert Kept().at(20, live, ended).total == Kept().at(20, ended, live).total == once
    kept = Kept().at(20, ended).at(999).at(1000, live, entry("b", 0, 0, noticed=1000))
    assert (kept.total.core_seconds, kept.record.counted.live) == ((10,), {})
    # Deletions wait for this, as when Stoker takes the run over from Kubeflow a second time.
    kept.at(1001, entry("c", 0, 0, noticed=1001), entry("a", 0, 10, noticed=1001))
    assert (kept.total.runs, list(kept.record.counted.ended)) == ((3,), ["b", "c", "a"])
    assert (
        "a"
        in Kept()
        .at(20, ended)
        .at(999)
        .at(1001, replace(ended, noticed=at(1001)))
        .record.counted.ended
    )


def test_a_lower_bound_marks_the_days_of_the_run_and_takes_nothing_back():
    kept = Kept().at(0, entry("a", 0, 0, "", short=True)).at(50, entry("a", 0, 50, ""))
    assert kept.total == Days(core_seconds=(50,))
    assert kept.at(60, entry("a", 0, 60, "", cores=9, short=True)).total.lower_bounds == (1,)
    kept = Kept().at(DAY + 5, entry("a", DAY - 5, DAY + 5, ""))
    kept.at(2 * DAY, entry("a", DAY - 5, DAY + 9, cores=0, short=True))
    assert kept.total == Days(runs=(0, 1), core_seconds=(0, 5, 5), lower_bounds=(0, 1, 1))
    assert Kept().at(1, entry("a", 0, 1, cores=0, short=True)).total.lower_bounds == (1,)


@pytest.mark.parametrize(("end", "counted"), [(49, 7), (50, 50)])
def test_a_lower_bound_keeps_nothing_that_was_counted_after_the_end(end, counted):
    kept = Kept().at(50, entry("a", 0, 50, "")).at(60, entry("a", 0, end, cores=7, short=True))
    assert kept.total.core_seconds == (counted,)


def test_a_connect_servers_executor_is_usage_and_no_run():
    kept = Kept().at(9, entry("a", 0, 5, "Failed", is_executor=True))
    assert (kept.total, kept.record.runs) == (Days(core_seconds=(5,)), ())
    assert kept.at(10, entry("a", 0, 9, "", is_executor=True)).total == Days(core_seconds=(5,))
    assert kept.at(999).at(
        999, entry("a", 0, 5, "Failed", is_executor=True)
    ).total.core_seconds == (5,)


def test_a_run_that_went_while_no_operator_ran_counts_as_far_as_it_was_seen():
    kept = Kept().at(100, entry("a", 0, 100, ""), is_last=True).at(DAY + 5)
    assert kept.total == Days(runs=(0, 1), core_seconds=(0, 100), lower_bounds=(0, 1))
    assert (kept.outcomes(), kept.record.incomplete) == ([("a", DELETED)], (day(0), day(1)))
    assert kept.record.counted.ended == {"a": at(DAY + 5)}


@pytest.mark.parametrize("later", [20, DAY])
def test_a_deleted_run_that_a_backup_brings_back_counts_once(later):
    others = entry("b", 0, 5, job="other"), entry("c", 0, 5, DELETED, job="other")
    kept = Kept().at(10, entry("a", 0, 10, DELETED), *others)
    kept.at(later).at(later, entry("a", 0, later, ""), *others)
    assert (sum(kept.total.runs), kept.record.jobs["job"].runs) == (2, ())
    assert kept.record.counted.live == {"a": entry("a", 0, later, "").run}
    kept.at(later + 9, entry("a", 0, later + 9))
    assert kept.outcomes() == [("b", "Succeeded"), ("c", DELETED), ("a", "Succeeded")]
    assert (sum(kept.total.runs), sum(kept.total.core_seconds)) == (3, later + 19)
    assert sum(kept.record.jobs["other"].runs) == 2


def test_a_record_is_open_from_a_run_until_five_minutes_after_the_last():
    assert updated(None, [], at(0)) == Update(EMPTY, False, False)
    kept = Kept().at(10, entry("a", 0, 10))
    assert (kept.state(), kept.record.written_at) == (("open", "written"), at(10))
    assert kept.at(309).state() == ("open", "")
    assert kept.at(310).state() == ("closed", "written")
    assert kept.at(311).state() == kept.at(9 * DAY, is_inherited=True).state() == ("closed", "")
    assert (kept.record.incomplete, kept.record.counted.ended) == ((), {})


def test_a_leader_that_stops_closes_the_record_and_the_next_reopens_it():
    live = entry("a", 0, 10, "")
    kept = Kept().at(10, live).at(10, live, is_last=True)
    assert kept.state() == ("closed", "written")
    assert kept.at(10, live, is_inherited=True).state() == ("open", "written")
    assert kept.record.incomplete == ()


@pytest.mark.parametrize(("written", "days"), [(DAY + 60, (1, 2, 3)), (DAY + 59, (0, 1, 2, 3))])
def test_a_crash_marks_every_day_since_the_last_write(written, days):
    kept = Kept().at(written, entry("a", 0, written)).at(3 * DAY, is_inherited=True)
    assert (kept.record.incomplete, kept.state()) == (tuple(map(day, days)), ("closed", "written"))


def test_marks_last_as_long_as_their_days():
    kept = Kept().at(65, entry("a", 0, 5)).at(66, is_inherited=True)
    assert (kept.record.incomplete, kept.state()) == ((day(0),), ("closed", "written"))
    assert kept.at(67, lost_on=[day(0)]).state() == ("closed", "")
    assert kept.at(34 * DAY, lost_on=[day(3)]).record.incomplete == (day(0), day(3))
    assert kept.state() == ("closed", "written")
    assert kept.at(35 * DAY, lost_on=[day(2)]).record.incomplete == (day(2), day(3))
    kept.at(36 * DAY, entry("b", 0, 36 * DAY)).at(99 * DAY, is_inherited=True)
    both = Kept().at(2 * DAY - 1, entry("a", 0, 5, "")).at(2 * DAY, lost_on=[day(0)])
    assert both.record.incomplete == (day(0), day(1), day(2))
    assert kept.record.incomplete == tuple(map(day, range(65, 100)))


def test_runs_that_left_a_status_unseen_mark_the_day():
    def numbered(number, name="job"):
        one = entry(f"{name}-{number}", 0, DAY, name=name, number=number)
        return replace(one, earlier_lost=number == 5)

    assert Kept().at(DAY, numbered(5), numbered(3), numbered(4, "b")).record.incomplete == (day(0),)
    assert Kept().at(DAY, numbered(5), numbered(4)).record.incomplete == ()
    assert Kept().at(DAY, numbered(4)).at(DAY, numbered(5)).record.incomplete == ()
    assert Kept().at(DAY, numbered(1)).at(DAY, numbered(5)).record.incomplete == (day(0),)
    later = replace(entry("late", 2 * DAY, 3 * DAY, name="job", number=9), earlier_lost=True)
    assert Kept().at(DAY, numbered(1)).at(3 * DAY, later).record.incomplete == (day(1), day(2))


def test_an_end_may_reach_the_status_three_minutes_late_or_any_time_if_the_run_was_live():
    kept = Kept().at(200.5, entry("a", 0, 200, ""), entry("b", 0, 20), entry("c", 0, 19))
    assert (kept.record.counted.before, kept.record.counted.ended) == (at(20), {"b": at(20)})
    kept.at(100, entry("c", 0, 19), entry("d", 0, 20), entry("a", 0, 5))
    assert (kept.total.runs, kept.record.counted.before) == ((4,), at(20))


def test_old_days_and_their_jobs_go():
    record = with_entries(EMPTY, [entry("a", 0, 5)], at(5))
    assert (
        on_date(record, day(0))
        is on_date(record, day(-1))
        is with_entries(record, [], at(9))
        is record
    )
    assert on_date(record, day(34)).jobs["job"].runs == (0,) * 34 + (1,)
    gone = on_date(record, day(35))
    assert (gone.total, gone.jobs, len(gone.runs)) == (Days(), {}, 1)


def test_the_totals_stay_exact_past_the_last_run_and_job():
    def many(count):
        return [entry(f"{n:03}", 0, n, cores=1 + (n > 99), job=f"{n:03}") for n in range(count)]

    assert with_entries(EMPTY, many(200), at(600)).job_dropped is None
    record = with_entries(EMPTY, reversed(many(501)), at(600))
    assert record.total == Days(runs=(501,), core_seconds=(902,))
    assert [run.name for run in record.runs] == [f"{n:03}" for n in range(1, 501)]
    assert (list(record.jobs), record.job_dropped) == ([f"{n}" for n in range(100, 300)], day(0))
    later = with_entries(record, [entry("new", DAY, DAY + 9, job="000")], at(DAY + 9))
    assert (later.jobs["000"].partial_until, later.jobs["100"].partial_until) == (day(0), None)


def test_live_runs_beyond_the_bound_count_when_they_end():
    live = [entry(str(n), 0, 1, "") for n in range(MOST_LIVE + 1)]
    gone = entry("gone", 0, 0, DELETED), entry("gone too", 0, 0, DELETED)
    kept = Kept().at(1, *gone, *live[:-2])
    assert not updated(kept.stored, live[:-2], at(1), is_last=True).is_open
    back = [entry(each.key, 0, 0, "") for each in gone]
    assert len(updated(kept.stored, [*live[:-2], *back], at(1)).record.counted.live) == MOST_LIVE
    kept.at(1, *live, entry("ended", 0, 1))
    assert (len(kept.record.counted.live), kept.total.core_seconds) == (500, (501,))
    kept.at(2, entry("0", 0, 2, ""), *live[1:-1], entry("500", 0, 2), is_last=True)
    assert (kept.total.core_seconds, kept.state()) == ((504,), ("open", "written"))


def test_a_flood_of_runs_shortens_the_memory_of_them_and_marks_the_day():
    def flood(count, *more):
        ends = [entry(str(n), 0, min(n, 3) + 7 * (n == 4)) for n in range(count)]
        record = Kept().at(10, *ends, *more).record
        return len(record.counted.ended), record.counted.before, record.incomplete

    assert flood(MOST_LISTED - 1) == (MOST_LISTED - 1, at(-170), ())
    assert flood(MOST_LISTED) == (MOST_LISTED, at(-170), (day(0),))
    assert flood(MOST_LISTED + 1) == (MOST_LISTED, at(1), (day(0),))
    assert flood(MOST_LISTED, entry("ahead", 0, 11))[:2] == (MOST_LISTED + 1, at(-170))


def largest_record():
    """Here each job has used over 1,000 cores and GPUs on each of the days."""
    large = 99_999_999.999
    usage = Usage(
        core_seconds=large,
        memory_gib_seconds=large,
        gpu_seconds=large,
        peak_executors=9999,
        lower_bound=True,
    )
    named = {"job": "j" * LONGEST_JOB, "number": 99999, "usage": usage}
    named["spark_application_id"] = "spark-" + "0" * 32
    # An application with a name longer than a label's is invalid, so it never runs.
    live = entry("n" * 63, 0, 1, "", **named).run
    ended = replace(live, outcome="Restarted", cause="c" * 30, message="m" * LONGEST_MESSAGE)
    invalid = replace(ended, name="n" * 253, usage=Usage(), spark_application_id="")
    longest = replace(max(ended, invalid, key=lambda run: len(json.encode(run))), key=short_key(""))
    counts, amounts = (999,) * 35, (large,) * 35
    days = Days(runs=counts, failed=counts, lower_bounds=counts, partial_until=date.max)
    days = replace(days, core_seconds=amounts, memory_gib_seconds=amounts, gpu_seconds=amounts)
    keys = [short_key(str(n)) for n in range(MOST_LISTED)]
    return replace(
        EMPTY,
        total=days,
        jobs={f"{n:0{LONGEST_JOB}}": days for n in range(KEPT_JOBS)},
        incomplete=(date.max,) * 35,
        runs=(longest,) * KEPT_RUNS,
        counted=replace(
            EMPTY.counted,
            ended=dict.fromkeys(keys, at(0)),
            live=dict.fromkeys(keys[:MOST_LIVE], live),
        ),
    )


def largest(shape, **given):
    """A driver may answer any number up to 2**53."""
    numbers = {each.name: 1 << 53 for each in fields(shape) if each.type in (int, float)}
    return shape(**numbers | given)


def with_largest_measurements(record):
    size, peaks = largest(RunSize), largest(Peaks, process_metrics=True)
    sizing = largest(Sizing, size=size, least=size)
    measured = largest(Measured, driver=peaks, executor=peaks, sizing=sizing)
    history = largest(
        JobHistory, last=at(0), seconds=(10**8,) * 5, asked=size, highest=measured, floor=size
    )
    histories = {
        f"{n:0{LONGEST_JOB}}": replace(history, last=at(-n)) for n in range(KEPT_HISTORIES)
    }
    runs = tuple(replace(run, measured=measured) for run in record.runs)
    return replace(record, runs=runs, history=histories)


def test_the_largest_record_is_well_within_etcds_limit():
    """etcd takes 1.5 MiB."""
    plain = largest_record()
    live = [Entry(key, run, None) for key, run in plain.counted.live.items()]
    stored = StoredRecord(Meta(name="default"), with_largest_measurements(plain))
    record = updated(stored, live, at(1)).record
    assert len(json.encode(record_body(record, True, "1"))) < 1_200_000
    assert (record.runs, record.jobs) == (plain.runs, plain.jobs)
    assert sorted(map(int, record.history)) == list(range(len(record.history)))
    room = LARGEST_RECORD - len(json.encode(record))
    assert 0 <= room < 2 * len(json.encode(record.history)) / len(record.history)


def test_the_oldest_runs_lose_what_was_measured_before_any_job_loses_its_history():
    full = with_largest_measurements(replace(EMPTY, runs=largest_record().runs))
    record = fitted(full, at(1))
    has_measured = [bool(run.measured) for run in record.runs]
    assert (record.history, has_measured) == (full.history, sorted(has_measured))
    room = LARGEST_RECORD - len(json.encode(record))
    assert 0 <= room < len(json.encode(record.runs[-1].measured)) + len(',"measured":')
    assert fitted(record, at(1)) is record


RUN = entry("a", 0, 1, measured=Measured(seen=1), message="m").run
HISTORY = JobHistory(last=at(0))
OF_A_RUN, OF_A_JOB = len(',"measured":{"seen":1}'), len('"a"') + len(json.encode(HISTORY))


@pytest.mark.parametrize(
    ("excess", "runs", "jobs"),
    [
        (0, 2, 2),
        (1, 1, 2),
        (OF_A_RUN, 1, 2),
        (OF_A_RUN + 1, 0, 2),
        (2 * OF_A_RUN, 0, 2),
        (2 * OF_A_RUN + 1, 0, 1),
        (2 * OF_A_RUN + OF_A_JOB + 1, 0, 0),
    ],
)
def test_a_record_loses_no_more_than_it_must(excess, runs, jobs):
    record = replace(EMPTY, runs=(RUN, RUN), history=dict.fromkeys("ab", HISTORY))
    message = "m" * (LARGEST_RECORD + excess - len(json.encode(record)) + 1)
    record = replace(record, runs=(RUN, replace(RUN, message=message)))
    found = fitted(record, at(1))
    assert (sum(bool(run.measured) for run in found.runs), len(found.history)) == (runs, jobs)
    assert (found is record) is (excess == 0)
