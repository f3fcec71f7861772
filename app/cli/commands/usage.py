"""`stoker usage`."""

import csv
import sys
from datetime import UTC, datetime

import click
from msgspec import json, to_builtins

from stoker.app.cli.connecting import with_session
from stoker.app.cli.flags.values import flag_type
from stoker.app.cli.printing import printable, say
from stoker.app.client.listing import list_all
from stoker.app.client.records import read_records
from stoker.app.client.session import Session
from stoker.core.api.usage import Usage, format_hours
from stoker.core.kube.kinds import POD
from stoker.core.kube.times import format_time
from stoker.core.reports.records import histories_of, record_warnings
from stoker.core.reports.time_range import USUAL_SINCE, parse_since
from stoker.core.reports.usage_totals import UsageReport, Used, spreadsheet_text, usage_report
from stoker.core.reports.waste import ABOUT_WASTE, Waste, waste_ranking

_CSV_TITLES = (
    *("namespace", "job", "first_day_utc", "last_day_utc", "runs", "failed"),
    *("core_hours", "memory_gib_hours", "gpu_hours", "lower_bound", "record_begins"),
    *("spare_memory_gib_hours", "idle_core_hours"),
)


@click.command("usage")
@click.option(
    "--since",
    type=flag_type(parse_since),
    default=USUAL_SINCE,
    show_default=True,
    metavar="DURATION",
    help="How far back to go. The day in UTC on which that falls counts whole.",
)
@click.option("-o", "--output", type=click.Choice(["text", "json", "csv"]), default="text")
@with_session
async def usage_command(session: Session, since: float, output: str) -> None:
    """Print what each namespace and job has used and wasted, including deleted applications."""
    found = await list_all(session, "", POD)
    records, now = await read_records(session), datetime.now(UTC)
    histories = histories_of(records, found.subjects, found.around, now)
    report, warnings = usage_report(histories, since, now), record_warnings(records, histories)
    waste = waste_ranking(histories, report)
    for each in warnings:
        session.tell(f"warning: {each}")
    days = f"from {report.first_day} to {report.last_day}, in whole days (UTC)"
    if output == "json":
        more = {"waste": waste, "warnings": warnings}
        click.echo(json.format(json.encode(to_builtins(report) | more)))
        return
    if output == "csv":
        _print_csv(report, waste)
    elif report.namespaces:
        say(f"Usage {days}")
        _print_tables(report, waste)
    else:
        session.tell(f"No run is known in {session.where} {days}")
    for each in report.notes:
        say(each, err=output == "csv")


def _print_tables(report: UsageReport, waste: list[Waste]) -> None:
    def cells(used: Used) -> list[str]:
        seconds = [used.core_seconds, used.memory_gib_seconds, used.gpu_seconds][:amounts]
        return [f"{used.runs:,}", f"{used.failed:,}", *map(used.hours, seconds)]

    amounts = 3 if report.total.gpu_seconds else 2
    titles = ["RUNS", "FAILED", *["CORE-HOURS", "GIB-HOURS", "GPU-HOURS"][:amounts]]
    total = [["all namespaces", *cells(report.total)]] if report.namespaces[1:] else []
    namespaces = ([each.namespace, *cells(each)] for each in report.namespaces)
    _print_table([["NAMESPACE", *titles], *namespaces, *total], texts=1)
    jobs = ([each.namespace, printable(each.job), *cells(each)] for each in report.jobs)
    _print_table([["NAMESPACE", "JOB", *titles], *jobs], texts=2)
    if waste:
        _print_waste(waste)
    click.echo(nl=bool(report.notes and not waste))


def _print_waste(waste: list[Waste]) -> None:
    rows = (
        [each.namespace, printable(each.job), *(format_hours(n, Usage()) for n in _amounts(each))]
        for each in waste
    )
    _print_table([["NAMESPACE", "JOB", "SPARE-GIB-HOURS", "IDLE-CORE-HOURS"], *rows], texts=2)
    click.echo(f"\n{ABOUT_WASTE}\n`stoker explain` gives a job's advice, as lines to paste.")


def _amounts(waste: Waste) -> tuple[float, float]:
    return waste.spare_memory_gib_seconds, waste.idle_core_seconds


def _print_table(rows: list[list[str]], texts: int) -> None:
    """The first columns are `texts`, and the rest are numbers, which align on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    line = "  ".join(f"{{:{'<' if n < texts else '>'}{width}}}" for n, width in enumerate(widths))
    click.echo("\n".join(["", *(line.format(*row) for row in rows)]))


def _print_csv(report: UsageReport, waste: list[Waste]) -> None:
    """One row for each job, so that a column's sum is the total."""
    wasted = {(e.namespace, e.job): [f"{n / 3600:.6f}" for n in _amounts(e)] for e in waste}
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(_CSV_TITLES)
    for used in report.jobs:
        names = (spreadsheet_text(printable(each)) for each in (used.namespace, used.job))
        seconds = used.core_seconds, used.memory_gib_seconds, used.gpu_seconds
        begins = report.records_begin.get(used.namespace)
        writer.writerow(
            (
                *(*names, report.first_day, report.last_day, used.runs, used.failed),
                *(f"{each / 3600:.6f}" for each in seconds),
                *(str(used.lower_bound).lower(), format_time(begins) if begins else ""),
                *wasted.get((used.namespace, used.job), ("", "")),
            )
        )
