"""Which jobs waste the most, and what a job's history adds to an explanation."""

from msgspec.structs import replace

from stoker.core.api.link_formats import LinkFormats
from stoker.core.api.measured import Peaks
from stoker.core.api.run_size import total_memory
from stoker.core.api.usage import Usage
from stoker.core.effects.observed import Observed
from stoker.core.reports.deleted import deleted_applications, explain_deleted
from stoker.core.reports.job_history import job_histories, with_history
from stoker.core.reports.records import histories_of, records_of
from stoker.core.reports.usage_totals import usage_report
from stoker.core.reports.waste import page_notes, waste_ranking
from stoker.core.schedule.reports import explain_schedule
from tests.core.reports.test_explain import said
from tests.core.reports.test_records import DAY, NOW, ago, stored
from tests.core.reports.test_samples import lines
from tests.core.schedule.test_schedule import Cron
from tests.support.builders import at
from tests.support.measurements import FITTING, LARGE, measured, running, sample, succeeded
from tests.support.records import ran

SPARE = 1800 * (total_memory(LARGE) - total_memory(FITTING)) / 1024
IDLE = 1800 * 3


def run(job, hours, size=LARGE, cause="", **changes):
    usage = Usage(core_seconds=1800 * 5, memory_gib_seconds=1800 * total_memory(size) / 1024)
    its = measured(size, **changes)
    return ran(f"run-{hours}", ago(hours), job, cause=cause, usage=usage, measured=its)


def runs(job, count=3, **changes):
    return [run(job, 1 + n, **changes) for n in range(count)]


def ranking(record, since=7 * DAY, most=None):
    histories = histories_of(records_of([record]), (), lambda _: Observed(), NOW)
    found = waste_ranking(histories, usage_report(histories, since, NOW), most)
    return [(each.job, each.spare_memory_gib_seconds, each.idle_core_seconds) for each in found]


def changed(record, **fields):
    return replace(record, record=replace(record.record, **fields))


def test_the_most_spare_memory_comes_first_and_thin_evidence_is_left_out():
    record = stored(
        *runs("fits", size=FITTING),
        *runs("once", 1),
        *runs("large"),
        *runs("spills", spill=100),
        *runs("short", seen=0.3),
        *runs("fails", cause="DriverFailed"),
        ran("unmeasured", ago(1)),
    )
    assert ranking(record) == [
        ("large", 3 * SPARE, 3 * IDLE),
        ("once", SPARE, IDLE),
        ("fits", 0, 3 * IDLE),
        ("spills", 0, 3 * IDLE),
    ]


def test_a_page_has_the_first_of_the_whole_ranking_though_they_are_not_the_largest_jobs():
    sizes = {"largest": (12, FITTING), "a": (3, LARGE), "b": (2, LARGE), "c": (1, LARGE)}
    record = stored(*(r for job, (n, size) in sizes.items() for r in runs(job, n, size=size)))
    assert [job for job, *_ in ranking(record)] == ["a", "b", "c", "largest"]
    for most in range(1, 6):
        assert ranking(record, most=most) == ranking(record)[:most]


def test_a_page_compares_only_the_largest_jobs_and_says_what_it_leaves_out(monkeypatch):
    record = stored(*runs("largest", 12, size=FITTING), *runs("a"), *runs("b", 1))
    histories = histories_of(records_of([record]), (), lambda _: Observed(), NOW)
    report = usage_report(histories, 7 * DAY, NOW)

    def page(most):
        found = waste_ranking(histories, report, most)
        return [each.job for each in found], page_notes(found, report, most)

    rest = "The command stoker usage lists them all."
    assert page(4) == (["a", "b", "largest"], [])
    assert page(2) == (["a", "b"], [f"These are the first 2 jobs. {rest}"])
    monkeypatch.setattr("stoker.core.reports.waste.MOST_COMPARED", 2)
    only = "Only the 2 jobs that used the most memory are compared here."
    assert page(4) == (["a", "largest"], [f"{only} {rest}"])
    assert [job for job, *_ in ranking(record)] == ["a", "b", "largest"]


def test_only_the_days_of_the_report_count():
    record = stored(run("job", 1), run("job", 100), run("old", 100))
    assert ranking(record, DAY) == [("job", SPARE, IDLE)]


def right_sized(*its_runs):
    record = stored(*its_runs)
    history = replace(record.record.history["job"], asked=LARGE, successes=5)
    return changed(record, history={"job": history})


def test_a_right_sized_job_wastes_only_what_its_runs_still_had_spare():
    record = right_sized(run("job", 3), run("job", 2, FITTING), run("job", 1, FITTING))
    assert ranking(record) == [("job", SPARE, 3 * IDLE)]


def test_runs_that_the_record_has_no_room_for_still_count():
    record = stored(*runs("job"))
    first, *later = record.record.runs
    for kept in (later, [], [replace(first, measured=None), *later]):
        assert ranking(changed(record, runs=tuple(kept))) == [("job", 3 * SPARE, 3 * IDLE)]


def test_memory_that_no_advice_changes_is_not_spare():
    off_heap = replace(run("job", 1), usage=Usage(core_seconds=9000, memory_gib_seconds=10**6))
    assert ranking(stored(off_heap)) == [("job", SPARE, IDLE)]


def test_a_schedule_says_how_long_it_takes_and_what_to_paste_in_its_template():
    schedule = Cron().subject
    known = job_histories(records_of([stored(*runs(f"schedule/{schedule.meta.name}"))]), (), NOW)
    told = with_history(explain_schedule(schedule, Observed(), (), NOW), schedule, known)
    assert lines(told, "Duration") == ["a run usually takes 30m"]
    assert lines(told, "Advice")[0].endswith("To paste under spec.template:")
    assert told.advice.size == FITTING


def test_a_deleted_run_that_was_right_sized_shows_what_its_manifest_asked_for():
    records = records_of([right_sized(run("job", 1, FITTING))])
    (app,) = deleted_applications(records, (), NOW)
    told = with_history(explain_deleted(app, LinkFormats()), app, job_histories(records, (), NOW))
    assert (told.measurement.asked, told.measurement.given) == (LARGE, FITTING)
    assert "    memory: 2048m" in lines(told, "Advice")


def test_advice_counts_a_run_that_the_record_has_yet_to_get():
    job = succeeded(sample(running(), executor=Peaks(heap=3200)))
    size = job.subject.status.runs[-1].measured.sizing.size
    earlier = (ran(f"a{n}", at(-n), "job", measured=measured(size)) for n in (1, 2, 3))
    records = records_of([stored(*earlier, written=at(0))])
    known = job_histories(records, [job.subject], at(620))
    advice = with_history(said(job, 620), job.subject, known).advice
    assert (advice.runs, advice.size.executor_heap) == (4, 4032)
