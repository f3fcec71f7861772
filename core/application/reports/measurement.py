"""What a run requested beside what it used, and the smaller size that would do."""

from collections.abc import Iterator

from msgspec import Struct

from stoker.core.api.application import Application, state_of
from stoker.core.api.measured import JobHistory, Measured, Peaks
from stoker.core.api.reports import Fact, titled
from stoker.core.api.run_size import Resized, RunSize, size_lines, total_memory
from stoker.core.api.status import ACTIVE, Outcome
from stoker.core.application.sampling.measuring import measured_by
from stoker.core.application.sizing.advice import (
    SUCCESSES,
    advice_for_job,
    advice_for_run,
    is_enough,
    shortage,
)


class Advice(Struct, frozen=True, kw_only=True, rename="camel"):
    """A smaller size than the manifest's. `-o json` prints it, so fields stay."""

    asked: RunSize
    size: RunSize
    runs: int
    """How many measured runs it rests on."""
    lines: tuple[str, ...]
    """The YAML to paste."""

    def summary(self) -> str:
        less = 1 - total_memory(self.size) / max(total_memory(self.asked), 1)
        runs = f"{self.runs} measured run{'s' * (self.runs != 1)}"
        return f"Going by {runs}, about {less:.0%} less memory than requested would do"


class SizeRow(Struct, frozen=True):
    title: str
    asked: str
    given: str
    used: str
    share: float | None
    """Used over given; None if the use is not known in full."""


class Measurement(Struct, frozen=True, kw_only=True, rename="camel"):
    """Of one run. `-o json` prints it, so fields stay."""

    run: int
    outcome: str
    """Empty for a live run."""
    asked: RunSize
    given: RunSize
    """It differs from `asked` only under `stoker.dev/right-size`."""
    measured: Measured

    def coverage(self) -> str:
        """Which run this is, and how much of it was seen."""
        seen = f"the samples saw {self.measured.seen:.0%} of it"
        if not self.outcome:
            return f"run {self.run} so far; {seen}"
        thin = "" if is_enough(self.measured) else ", and too little to advise on"
        return f"run {self.run}; {seen}{thin}"

    def rows(self) -> Iterator[SizeRow]:
        asked, given, measured = self.asked, self.given, self.measured
        for role, peaks in (("driver", measured.driver), ("executor", measured.executor)):
            if peaks and getattr(given, f"{role}_heap"):
                yield from self._rows_of(role, peaks)
        if given.executors:
            busy = f"cores {measured.busy:.0%} busy"
            yield SizeRow(
                "executors", str(asked.executors), str(given.executors), busy, measured.busy
            )

    def _rows_of(self, role: str, peaks: Peaks) -> Iterator[SizeRow]:
        for part, peak, is_whole in (
            ("heap", peaks.heap, True),
            ("overhead", peaks.outside_heap, peaks.process_metrics),
        ):
            asked, given = (getattr(size, f"{role}_{part}") for size in (self.asked, self.given))
            # Spark reports 0 until a heartbeat has brought the figure.
            if peak:
                used = f"{'peak' if is_whole else 'at least'} {peak:,} MiB"
                share = peak / given if is_whole and given else None
                yield SizeRow(f"{role} {part}", f"{asked:,} MiB", f"{given:,} MiB", used, share)

    def load(self) -> str:
        """The figures of the whole run."""
        measured = self.measured
        spill = f"{measured.spill:,} MiB spilled" if measured.spill else "no spill"
        busy = f"cores {measured.busy:.0%} busy, " * (not self.given.executors)
        return f"{busy}{measured.gc:.0%} of task time in GC, {spill}"


def measurement_of_run(
    number: int, outcome: str, measured: Measured | None, resized: Resized | None = None
) -> Measurement | None:
    """None unless the samples saw the run's size and one of its tasks."""
    if not (measured and measured.sizing and measured.most_tasks):
        return None
    given = measured.sizing.size
    asked = resized.asked if resized else given
    return Measurement(run=number, outcome=outcome, asked=asked, given=given, measured=measured)


def measurement_of(app: Application) -> Measurement | None:
    """Of the live run, up to the latest sample that the status has, or else of the last run."""
    status, ledger = app.status, app.status.ledger
    if state_of(app) in ACTIVE:
        until = ledger.sampled and ledger.sampled.answered_at
        measured = measured_by(status, None, until) if until else None
        return measurement_of_run(ledger.run, "", measured, ledger.resized)
    if not status.runs:
        return None
    last = status.runs[-1]
    return measurement_of_run(last.number, last.outcome.value, last.measured, last.resized)


def advised_size(history: JobHistory) -> RunSize | None:
    """A job's first success gives it a history, so a job that runs only once has one too. With
    too few successes for a job's advice, their highest figures count as one run's."""
    if history.successes >= SUCCESSES:
        return advice_for_job(history)
    return advice_for_run(history.highest) if history.highest and not history.floor else None


def advice_from(history: JobHistory | None) -> Advice | None:
    if not (history and history.asked):
        return None
    return _advice(history.asked, advised_size(history), history.successes)


def advice_after(run: Measurement | None, history: JobHistory | None = None) -> Advice | None:
    """None after a run that did not succeed or had no memory to spare, whatever came before."""
    if run is None or run.outcome not in ("", Outcome.SUCCEEDED) or shortage(run.measured):
        return None
    if history and history.asked == run.asked:
        return advice_from(history)
    return _advice(run.asked, advice_for_run(run.measured), 1) if run.outcome else None


def _advice(asked: RunSize, size: RunSize | None, runs: int) -> Advice | None:
    if size is None:
        return None
    return Advice(asked=asked, size=size, runs=runs, lines=tuple(size_lines(asked, size)))


def measurement_facts(run: Measurement | None) -> Iterator[Fact]:
    if run is None:
        return
    table = [
        [
            row.title,
            f"requested {row.asked}",
            *[f"given {row.given}"] * (run.asked != run.given),
            row.used,
        ]
        for row in run.rows()
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
    yield from titled("Measured", (run.coverage(), *lines, run.load()))


def advice_facts(advice: Advice | None, where: str) -> Iterator[Fact]:
    if advice:
        told = f"{advice.summary()}. To paste under {where}:"
        yield from titled("Advice", (told, *(f"  {line}" for line in advice.lines)))
