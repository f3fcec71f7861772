"""Prints summaries and explanations.

On a terminal, rich fits them to the width and colours the states. Into a pipe each row is one whole
line, so that grep finds whole messages. Rich is not even imported then: it is slow to load, and
slow for thousands of rows.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from shutil import get_terminal_size

import click

from stoker.app.cli.printing import printable
from stoker.core.api.record import DELETED
from stoker.core.api.reports import Explanation, Fact, titled
from stoker.core.api.usage import format_hours
from stoker.core.kube.times import format_age, format_time, seconds_between
from stoker.core.reports.deleted import DeletedExplanation
from stoker.core.reports.overview import Summary, trouble_line
from stoker.core.reports.severity import severity_of
from stoker.core.subjects import KINDS

_SHORT = {kind.kind: each.short_name for kind, each in KINDS.items()}
_WIDE = 100
_TITLES = len("Executors  ")


def print_summaries(summaries: Sequence[Summary], namespaces: bool, now: datetime) -> None:
    rows = [_cells(each, now) for each in summaries]
    gpus = any(each.usage and each.usage.gpu_seconds for each in summaries)
    hidden = {"NAMESPACE": not namespaces, "GPU-HOURS": not gpus}
    hidden["TASKS"] = not any(each.progress for each in summaries)
    if sys.stdout.isatty() and get_terminal_size().columns < _WIDE:
        # The cause matters more than the usage.
        hidden |= dict.fromkeys(("CORE-HOURS", "GIB-HOURS", "GPU-HOURS"), True)
    titles = [title for title in rows[0] if not hidden.get(title)]
    table = [titles, *([row[title] for title in titles] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    if sys.stdout.isatty():
        from stoker.app.cli.drawing import draw_table

        severities = [severity_of(each.state, bool(each.trouble)) for each in summaries]
        draw_table(table, widths, severities)
    else:
        click.echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table))


def _cells(each: Summary, now: datetime) -> dict[str, str]:
    used, tasks = each.usage, each.progress
    return {
        "NAMESPACE": each.namespace,
        "NAME": f"{_SHORT[each.kind]}/{each.name}",
        "STATE": printable(each.state) + " (deleted)" * (each.deleted and each.state != DELETED),
        "AGE": format_age(seconds_between(each.created or now, now)),
        "EXECUTORS": str(each.executors),
        "TASKS": f"{tasks.completed_tasks}/{tasks.total_tasks}" if tasks else "-",
        "CORE-HOURS": format_hours(used.core_seconds, used) if used else "-",
        "GIB-HOURS": format_hours(used.memory_gib_seconds, used) if used else "-",
        "GPU-HOURS": format_hours(used.gpu_seconds, used) if used else "-",
        "CAUSE": _one_line(trouble_line(each)),
    }


def _one_line(text: str) -> str:
    return printable(" ".join(text.splitlines()))


def print_explanations(explanations: Iterable[Explanation]) -> None:
    for index, said in enumerate(explanations):
        verb = "was" if isinstance(said, DeletedExplanation) else "is"
        heading = "\n" * bool(index) + f"{said.namespace}/{said.name} {verb} "
        state = printable(said.state)
        rows = [(title.ljust(_TITLES), _one_line(text)) for title, text in _rows(said)]
        if sys.stdout.isatty():
            from stoker.app.cli.drawing import draw_explanation

            draw_explanation(heading, state, severity_of(said.state, bool(said.causes)), rows)
        else:
            click.echo("\n".join([heading + state, *("".join(row).rstrip() for row in rows)]))


def _rows(said: Explanation) -> Iterator[Fact]:
    yield "Why", said.brief_why()
    for cause in said.causes:
        yield "Cause", cause.headline()
        yield "Cure", cause.cure
    yield from said.facts()
    times = (format_time(e.last_timestamp) if e.last_timestamp else "-" for e in said.events)
    events = zip(times, said.events, strict=True)
    yield from titled("Events", (f"{at}  {e.reason}  {said.brief(e.message)}" for at, e in events))
