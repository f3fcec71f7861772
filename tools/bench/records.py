"""The operator's memory while it writes a full SparkRecord in each of many namespaces."""

import random
import re
from datetime import UTC, datetime

from msgspec import json
from msgspec.structs import replace

from stoker.core.api.measured import JobHistory, Peaks
from stoker.core.api.record import FORMAT, NAME, Counted, Days, Record, RecordedRun, record_body
from stoker.core.api.usage import Usage
from stoker.core.application.stopping.record_wait import short_key
from stoker.core.kube.kinds import RECORD
from stoker.core.kube.times import after, before, stamp
from stoker.core.namespace.record_days import KEPT_DAYS
from stoker.core.namespace.record_entries import LONGEST_MESSAGE
from stoker.core.namespace.record_keeping import KEPT_JOBS, KEPT_RUNS, MOST_LISTED
from stoker.core.namespace.record_size import fitted
from tests.support.measurements import LARGE, measured
from tools.bench.arena import STOKER, arena, each, megabytes, names

_NAMESPACE = re.compile(rb'"namespace":"([^"]+)"')
_FAILED = {"outcome": "Failed", "cause": "TaskFailed", "message": "x" * LONGEST_MESSAGE}


def full_record(now):
    """Every job ran on every day and has advice. Every run was measured, and every other one
    failed with the longest message. All jobs are about as large, which is the worst for a ranking.
    """
    chance = random.Random(0)

    def amounts():
        return tuple(round(chance.uniform(1e3, 1e6), 3) for _ in range(KEPT_DAYS))

    def days():
        counts = {"runs": (24,) * KEPT_DAYS, "failed": (1,) * KEPT_DAYS}
        return Days(
            **counts, core_seconds=amounts(), memory_gib_seconds=amounts(), gpu_seconds=amounts()
        )

    jobs = {f"airflow/a-pipeline-of-the-team/task-{n}": days() for n in range(KEPT_JOBS)}
    runs = tuple(
        RecordedRun(
            name=f"a-task-of-a-pipeline-of-the-team-{number}",
            job=chance.choice([*jobs]),
            number=1,
            start=before(now, 900 + KEPT_RUNS - number),
            end=before(now, KEPT_RUNS - number),
            **(_FAILED if number % 2 else {"outcome": "Succeeded"}),
            measured=_measured(chance),
            usage=Usage(core_seconds=1234.567, memory_gib_seconds=12345.678, peak_executors=10),
            spark_application_id=f"spark-{number:032}",
            key=short_key(f"run {number}"),
        )
        for number in range(KEPT_RUNS)
    )
    # The operator keeps these in memory, and does so for as long as their time is recent.
    ended = {short_key(str(number)): after(now, 3600) for number in range(MOST_LISTED - 1)}
    counted = Counted(before=before(now, 3600), ended=ended)
    history = {
        job: JobHistory(
            last=now, seconds=(900,) * 5, asked=LARGE, successes=700, highest=_measured(chance)
        )
        for job in jobs
    }
    record = Record(format=FORMAT, day=now.date(), total=days(), jobs=jobs, runs=runs)
    return fitted(replace(record, counted=counted, history=history), now)


def _measured(chance):
    executor = Peaks(heap=chance.randint(500, 4000), outside_heap=chance.randint(200, 400))
    return measured(LARGE, executor=executor, busy=round(chance.uniform(0.1, 1), 3))


async def full_records(count):
    """The peak of an operator that starts, and adds one live run to each record at once."""
    async with arena() as site:
        teams = [site.within(name) for name in names("team", count)]
        site.namespace = ""
        await each(teams, lambda team: team.create("job-0"))
        small = await _peak(site, count, "small")
        record = full_record(stamp(datetime.now(UTC)))

        async def fill(team):
            await team.call("DELETE", RECORD, NAME)
            await team.call("POST", RECORD, body=record_body(record, False, ""))

        await each(teams, fill, workers=2)
        full = await _peak(site, count, "full")
        return {"small_mb": small, "full_mb": full, "kb": len(json.encode(record)) / 1000}


async def _peak(site, count, name):
    written = set()

    def note(line):
        if b'"live":' in line:
            written.add(_NAMESPACE.search(line)[1])

    await site.watch(RECORD, note)
    process = site.start(STOKER, name)
    await site.until(lambda: len(written) >= count, pause=0.2)
    site.tasks.pop().cancel()
    peak = megabytes(process)
    process.kill()
    return peak
